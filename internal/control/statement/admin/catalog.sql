-- The procedures from which ODBC and JDBC drivers learn the catalog. Their parameters and columns are SQL Server's.
-- They run as their caller, so they show what the catalog views show it.

CREATE PROCEDURE sp_require_database @qualifier sysname AS
IF @qualifier <> '' AND @qualifier <> DB_NAME()
    RAISERROR ('the database "%s" is not the current one', 16, 1, @qualifier)
GO

CREATE PROCEDURE sp_databases AS
SELECT name AS DATABASE_NAME, CAST(NULL AS int) AS DATABASE_SIZE, CAST(NULL AS varchar(254)) AS REMARKS
FROM sys.databases ORDER BY name
GO

-- A lone % among empty strings asks for a list of databases, schemas or kinds of table.
CREATE PROCEDURE sp_tables
    @table_name nvarchar(384) = NULL, @table_owner nvarchar(384) = NULL, @table_qualifier sysname = NULL,
    @table_type varchar(100) = NULL, @fUsePattern bit = 1
AS
DECLARE @none sysname, @no_type varchar(32), @no_remarks varchar(254)
IF @table_qualifier = '%' AND @table_owner = '' AND @table_name = ''
    SELECT name AS TABLE_QUALIFIER, @none AS TABLE_OWNER, @none AS TABLE_NAME, @no_type AS TABLE_TYPE, @no_remarks AS REMARKS
    FROM sys.databases ORDER BY name
ELSE IF @table_qualifier = '' AND @table_owner = '%' AND @table_name = ''
    SELECT @none AS TABLE_QUALIFIER, name AS TABLE_OWNER, @none AS TABLE_NAME, @no_type AS TABLE_TYPE, @no_remarks AS REMARKS
    FROM sys.schemas ORDER BY name
ELSE IF @table_qualifier = '' AND @table_owner = '' AND @table_name = '' AND @table_type = '%'
    SELECT @none AS TABLE_QUALIFIER, @none AS TABLE_OWNER, @none AS TABLE_NAME, CAST(name AS varchar(32)) AS TABLE_TYPE, @no_remarks AS REMARKS
    FROM (VALUES ('SYSTEM TABLE'), ('TABLE'), ('VIEW')) AS kinds (name) ORDER BY name
ELSE BEGIN
    IF @table_qualifier <> '%' EXEC sp_require_database @table_qualifier
    SELECT DB_NAME() AS TABLE_QUALIFIER, s.name AS TABLE_OWNER, o.name AS TABLE_NAME, CAST(k.name AS varchar(32)) AS TABLE_TYPE,
        @no_remarks AS REMARKS
    FROM sys.all_objects AS o
    JOIN sys.schemas AS s ON s.schema_id = o.schema_id
    JOIN (VALUES ('U', 'TABLE'), ('V', 'VIEW')) AS k (type, name) ON k.type = o.type
    WHERE (@table_name IS NULL OR o.name = @table_name OR @fUsePattern = 1 AND o.name LIKE @table_name)
        AND (@table_owner IS NULL OR s.name = @table_owner OR @fUsePattern = 1 AND s.name LIKE @table_owner)
        AND (COALESCE(@table_type, '') IN ('', '%')
            OR k.name IN (SELECT TRIM(' ''"' FROM value) FROM STRING_SPLIT(@table_type, ',')))
    ORDER BY 4, 2, 3
END
GO

CREATE PROCEDURE sp_columns
    @table_name nvarchar(384), @table_owner nvarchar(384) = NULL, @table_qualifier sysname = NULL,
    @column_name nvarchar(384) = NULL, @ODBCVer int = 2, @fUsePattern bit = 1
AS
EXEC sp_require_database @table_qualifier
SELECT DB_NAME() AS TABLE_QUALIFIER, schema_name AS TABLE_OWNER, object_name AS TABLE_NAME, COLUMN_NAME,
    IIF(@ODBCVer >= 3, old_type, old_type_2) AS DATA_TYPE, TYPE_NAME, old_precision AS [PRECISION], old_length AS LENGTH,
    SCALE, RADIX, NULLABLE, REMARKS, COLUMN_DEF, SQL_DATA_TYPE, SQL_DATETIME_SUB, CHAR_OCTET_LENGTH, ORDINAL_POSITION, IS_NULLABLE,
    SS_DATA_TYPE
FROM sys.spt_columns_odbc_view
WHERE (@table_name IS NULL OR object_name = @table_name OR @fUsePattern = 1 AND object_name LIKE @table_name)
    AND (@table_owner IS NULL OR schema_name = @table_owner OR @fUsePattern = 1 AND schema_name LIKE @table_owner)
    AND (@column_name IS NULL OR COLUMN_NAME = @column_name OR @fUsePattern = 1 AND COLUMN_NAME LIKE @column_name)
ORDER BY schema_name, object_name, ORDINAL_POSITION
GO

CREATE PROCEDURE sp_columns_100
    @table_name nvarchar(384), @table_owner nvarchar(384) = NULL, @table_qualifier sysname = NULL,
    @column_name nvarchar(384) = NULL, @NameScope int = 0, @ODBCVer int = 2, @fUsePattern bit = 1
AS
DECLARE @no smallint = 0, @none sysname
EXEC sp_require_database @table_qualifier
SELECT DB_NAME() AS TABLE_QUALIFIER, schema_name AS TABLE_OWNER, object_name AS TABLE_NAME, COLUMN_NAME,
    IIF(@ODBCVer >= 3, DATA_TYPE, data_type_2) AS DATA_TYPE, TYPE_NAME, [PRECISION], LENGTH,
    SCALE, RADIX, NULLABLE, REMARKS, COLUMN_DEF, SQL_DATA_TYPE, SQL_DATETIME_SUB, CHAR_OCTET_LENGTH, ORDINAL_POSITION, IS_NULLABLE,
    @no AS SS_IS_SPARSE, @no AS SS_IS_COLUMN_SET, @no AS SS_IS_COMPUTED, SS_IS_IDENTITY,
    @none AS SS_UDT_CATALOG_NAME, @none AS SS_UDT_SCHEMA_NAME, @none AS SS_UDT_ASSEMBLY_TYPE_NAME,
    @none AS SS_XML_SCHEMACOLLECTION_CATALOG_NAME, @none AS SS_XML_SCHEMACOLLECTION_SCHEMA_NAME, @none AS SS_XML_SCHEMACOLLECTION_NAME,
    SS_DATA_TYPE
FROM sys.spt_columns_odbc_view
WHERE (@table_name IS NULL OR object_name = @table_name OR @fUsePattern = 1 AND object_name LIKE @table_name)
    AND (@table_owner IS NULL OR schema_name = @table_owner OR @fUsePattern = 1 AND schema_name LIKE @table_owner)
    AND (@column_name IS NULL OR COLUMN_NAME = @column_name OR @fUsePattern = 1 AND COLUMN_NAME LIKE @column_name)
ORDER BY schema_name, object_name, ORDINAL_POSITION
GO

CREATE PROCEDURE sp_datatype_info @data_type int = 0, @ODBCVer tinyint = 2 AS
SELECT TYPE_NAME, IIF(@ODBCVer >= 3, DATA_TYPE, data_type_2) AS DATA_TYPE, [PRECISION], LITERAL_PREFIX, LITERAL_SUFFIX, CREATE_PARAMS,
    CAST(1 AS smallint) AS NULLABLE, CASE_SENSITIVE, SEARCHABLE, UNSIGNED_ATTRIBUTE, MONEY, AUTO_INCREMENT, TYPE_NAME AS LOCAL_TYPE_NAME,
    MINIMUM_SCALE, MAXIMUM_SCALE, SQL_DATA_TYPE, SQL_DATETIME_SUB, NUM_PREC_RADIX, CAST(NULL AS smallint) AS INTERVAL_PRECISION,
    CAST(0 AS smallint) AS USERTYPE
FROM sys.spt_datatype_info_view
WHERE @data_type IN (0, IIF(@ODBCVer >= 3, DATA_TYPE, data_type_2))
ORDER BY 2, preference
GO

CREATE PROCEDURE sp_pkeys @table_name sysname, @table_owner sysname = NULL, @table_qualifier sysname = NULL AS
EXEC sp_require_database @table_qualifier
SELECT DB_NAME() AS TABLE_QUALIFIER, SCHEMA_NAME(t.schema_id) AS TABLE_OWNER, t.name AS TABLE_NAME,
    COL_NAME(t.object_id, k.column_id) AS COLUMN_NAME, CAST(k.key_ordinal AS smallint) AS KEY_SEQ, i.name AS PK_NAME
FROM sys.tables AS t
JOIN sys.indexes AS i ON i.object_id = t.object_id AND i.is_primary_key = 1
JOIN sys.index_columns AS k ON k.object_id = i.object_id AND k.index_id = i.index_id AND k.key_ordinal > 0
WHERE t.object_id = OBJECT_ID(CONCAT(QUOTENAME(NULLIF(@table_owner, '')) + '.', QUOTENAME(@table_name)))
ORDER BY KEY_SEQ
GO

CREATE PROCEDURE sp_fkeys
    @pktable_name sysname = NULL, @pktable_owner sysname = NULL, @pktable_qualifier sysname = NULL,
    @fktable_name sysname = NULL, @fktable_owner sysname = NULL, @fktable_qualifier sysname = NULL
AS
DECLARE @no_action smallint = 1, @not_deferrable smallint = 7
EXEC sp_require_database @pktable_qualifier
EXEC sp_require_database @fktable_qualifier
SELECT DB_NAME() AS PKTABLE_QUALIFIER, OBJECT_SCHEMA_NAME(c.referenced_object_id) AS PKTABLE_OWNER,
    OBJECT_NAME(c.referenced_object_id) AS PKTABLE_NAME, COL_NAME(c.referenced_object_id, c.referenced_column_id) AS PKCOLUMN_NAME,
    DB_NAME() AS FKTABLE_QUALIFIER, OBJECT_SCHEMA_NAME(c.parent_object_id) AS FKTABLE_OWNER,
    OBJECT_NAME(c.parent_object_id) AS FKTABLE_NAME, COL_NAME(c.parent_object_id, c.parent_column_id) AS FKCOLUMN_NAME,
    CAST(c.constraint_column_id AS smallint) AS KEY_SEQ, @no_action AS UPDATE_RULE, @no_action AS DELETE_RULE,
    OBJECT_NAME(c.constraint_object_id) AS FK_NAME, k.name AS PK_NAME, @not_deferrable AS DEFERRABILITY
FROM sys.foreign_key_columns AS c
LEFT JOIN sys.key_constraints AS k ON k.parent_object_id = c.referenced_object_id AND k.type = 'PK'
WHERE (@pktable_name IS NULL OR c.referenced_object_id = OBJECT_ID(CONCAT(QUOTENAME(NULLIF(@pktable_owner, '')) + '.', QUOTENAME(@pktable_name))))
    AND (@fktable_name IS NULL OR c.parent_object_id = OBJECT_ID(CONCAT(QUOTENAME(NULLIF(@fktable_owner, '')) + '.', QUOTENAME(@fktable_name))))
ORDER BY 2, 3, 6, 7, 12, 9
GO

-- The first row is for the table itself. A columnstore has no key, so it is not listed.
CREATE PROCEDURE sp_statistics
    @table_name sysname, @table_owner sysname = NULL, @table_qualifier sysname = NULL,
    @index_name sysname = '%', @is_unique char(1) = 'N', @accuracy char(1) = 'Q'
AS
DECLARE @table int = OBJECT_ID(CONCAT(QUOTENAME(NULLIF(@table_owner, '')) + '.', QUOTENAME(@table_name)), 'U')
EXEC sp_require_database @table_qualifier
SELECT DB_NAME() AS TABLE_QUALIFIER, OBJECT_SCHEMA_NAME(@table) AS TABLE_OWNER, OBJECT_NAME(@table) AS TABLE_NAME,
    CAST(1 - CAST(is_unique AS int) AS smallint) AS NON_UNIQUE, IIF(name IS NULL, NULL, OBJECT_NAME(@table)) AS INDEX_QUALIFIER,
    name AS INDEX_NAME, CAST(kind AS smallint) AS TYPE, CAST(key_ordinal AS smallint) AS SEQ_IN_INDEX,
    COL_NAME(@table, column_id) AS COLUMN_NAME, CAST(direction AS char(1)) AS [COLLATION], TRY_CAST(row_count AS int) AS CARDINALITY,
    CAST(NULL AS int) AS PAGES, CAST(NULL AS varchar(128)) AS FILTER_CONDITION
FROM (
    SELECT i.is_unique, i.name, IIF(i.type = 1, 1, 3), c.key_ordinal, c.column_id, IIF(c.is_descending_key = 1, 'D', 'A'), NULL
    FROM sys.indexes AS i JOIN sys.index_columns AS c ON c.object_id = i.object_id AND c.index_id = i.index_id AND c.key_ordinal > 0
    WHERE i.object_id = @table AND i.name LIKE COALESCE(@index_name, '%') AND (i.is_unique = 1 OR @is_unique <> 'Y')
    UNION ALL
    SELECT NULL, NULL, 0, NULL, NULL, NULL, SUM([rows]) FROM sys.partitions WHERE object_id = @table AND index_id <= 1 GROUP BY object_id
) AS keys (is_unique, name, kind, key_ordinal, column_id, direction, row_count)
ORDER BY NON_UNIQUE, TYPE, INDEX_NAME, SEQ_IN_INDEX
GO

-- With 'R' it gives the columns that identify a row. With 'V', those that change by themselves, of which there are none.
CREATE PROCEDURE sp_special_columns
    @table_name sysname, @table_owner sysname = NULL, @qualifier sysname = NULL,
    @col_type char(1) = 'R', @scope char(1) = 'T', @nullable char(1) = 'U', @ODBCVer int = 2, @table_qualifier sysname = NULL
AS
SET @qualifier = COALESCE(@qualifier, @table_qualifier)
EXEC sp_require_database @qualifier
SELECT CAST(IIF(@scope = 'C', 0, 1) AS smallint) AS SCOPE, c.COLUMN_NAME, IIF(@ODBCVer >= 3, c.DATA_TYPE, c.data_type_2) AS DATA_TYPE,
    c.TYPE_NAME, c.[PRECISION], c.LENGTH, c.SCALE, CAST(1 AS smallint) AS PSEUDO_COLUMN
FROM sys.indexes AS i
JOIN sys.index_columns AS k ON k.object_id = i.object_id AND k.index_id = i.index_id AND k.key_ordinal > 0
JOIN sys.spt_columns_odbc_view AS c ON c.object_id = k.object_id AND c.column_id = k.column_id
WHERE k.object_id = OBJECT_ID(CONCAT(QUOTENAME(NULLIF(@table_owner, '')) + '.', QUOTENAME(@table_name)))
    AND i.is_primary_key = 1 AND @col_type = 'R'
ORDER BY k.key_ordinal
GO

CREATE PROCEDURE sp_stored_procedures
    @sp_name nvarchar(390) = NULL, @sp_owner nvarchar(384) = NULL, @sp_qualifier sysname = NULL, @fUsePattern bit = 1
AS
EXEC sp_require_database @sp_qualifier
SELECT DB_NAME() AS PROCEDURE_QUALIFIER, s.name AS PROCEDURE_OWNER,
    CAST(o.name + IIF(o.type = 'P', ';1', ';0') AS nvarchar(134)) AS PROCEDURE_NAME,
    -1 AS NUM_INPUT_PARAMS, -1 AS NUM_OUTPUT_PARAMS, -1 AS NUM_RESULT_SETS, CAST(NULL AS varchar(254)) AS REMARKS,
    CAST(2 AS smallint) AS PROCEDURE_TYPE
FROM sys.objects AS o JOIN sys.schemas AS s ON s.schema_id = o.schema_id
WHERE o.type IN ('P', 'FN', 'IF')
    AND (@sp_name IS NULL OR @sp_name IN (o.name, o.name + ';1') OR @fUsePattern = 1 AND o.name LIKE @sp_name)
    AND (@sp_owner IS NULL OR s.name = @sp_owner OR @fUsePattern = 1 AND s.name LIKE @sp_owner)
ORDER BY s.name, o.name
GO

CREATE PROCEDURE sp_sproc_columns
    @procedure_name nvarchar(390) = '%', @procedure_owner nvarchar(384) = NULL, @procedure_qualifier sysname = NULL,
    @column_name nvarchar(384) = NULL, @ODBCVer int = 2, @fUsePattern bit = 1
AS
EXEC sp_require_database @procedure_qualifier
SELECT DB_NAME() AS PROCEDURE_QUALIFIER, schema_name AS PROCEDURE_OWNER,
    CAST(object_name + IIF(object_type = 'P', ';1', ';0') AS nvarchar(134)) AS PROCEDURE_NAME, COLUMN_NAME, COLUMN_TYPE,
    IIF(@ODBCVer >= 3, DATA_TYPE, data_type_2) AS DATA_TYPE, TYPE_NAME, [PRECISION], LENGTH,
    SCALE, RADIX, NULLABLE, REMARKS, COLUMN_DEF, SQL_DATA_TYPE, SQL_DATETIME_SUB, CHAR_OCTET_LENGTH, ORDINAL_POSITION, IS_NULLABLE,
    SS_DATA_TYPE
FROM sys.spt_sproc_columns_odbc_view
WHERE (@procedure_name IS NULL OR @procedure_name IN (object_name, object_name + ';1') OR @fUsePattern = 1 AND object_name LIKE @procedure_name)
    AND (@procedure_owner IS NULL OR schema_name = @procedure_owner OR @fUsePattern = 1 AND schema_name LIKE @procedure_owner)
    AND (@column_name IS NULL OR COLUMN_NAME = @column_name OR @fUsePattern = 1 AND COLUMN_NAME LIKE @column_name)
ORDER BY schema_name, object_name, ORDINAL_POSITION
GO

CREATE PROCEDURE sp_table_privileges
    @table_name nvarchar(384), @table_owner nvarchar(384) = NULL, @table_qualifier sysname = NULL, @fUsePattern bit = 1
AS
EXEC sp_require_database @table_qualifier
SELECT DB_NAME() AS TABLE_QUALIFIER, s.name AS TABLE_OWNER, o.name AS TABLE_NAME, USER_NAME(p.grantor_principal_id) AS GRANTOR,
    USER_NAME(p.grantee_principal_id) AS GRANTEE, p.permission_name AS PRIVILEGE, CAST(IIF(p.state = 'W', 'YES', 'NO') AS varchar(3)) AS IS_GRANTABLE
FROM sys.objects AS o
JOIN sys.schemas AS s ON s.schema_id = o.schema_id
JOIN sys.database_permissions AS p ON p.class = 1 AND p.major_id = o.object_id AND p.minor_id = 0 AND p.state <> 'D'
WHERE o.type IN ('U', 'V')
    AND (@table_name IS NULL OR o.name = @table_name OR @fUsePattern = 1 AND o.name LIKE @table_name)
    AND (@table_owner IS NULL OR s.name = @table_owner OR @fUsePattern = 1 AND s.name LIKE @table_owner)
ORDER BY 2, 3, 6, 5
GO

CREATE PROCEDURE sp_column_privileges
    @table_name sysname, @table_owner sysname = NULL, @table_qualifier sysname = NULL, @column_name nvarchar(384) = NULL
AS
EXEC sp_require_database @table_qualifier
SELECT DB_NAME() AS TABLE_QUALIFIER, OBJECT_SCHEMA_NAME(c.object_id) AS TABLE_OWNER, OBJECT_NAME(c.object_id) AS TABLE_NAME,
    c.name AS COLUMN_NAME, USER_NAME(p.grantor_principal_id) AS GRANTOR, USER_NAME(p.grantee_principal_id) AS GRANTEE,
    p.permission_name AS PRIVILEGE, CAST(IIF(p.state = 'W', 'YES', 'NO') AS varchar(3)) AS IS_GRANTABLE
FROM sys.columns AS c
JOIN sys.database_permissions AS p ON p.class = 1 AND p.major_id = c.object_id AND p.minor_id IN (0, c.column_id) AND p.state <> 'D'
WHERE c.object_id = OBJECT_ID(CONCAT(QUOTENAME(NULLIF(@table_owner, '')) + '.', QUOTENAME(@table_name)))
    AND c.name LIKE COALESCE(@column_name, '%') AND p.permission_name IN ('SELECT', 'INSERT', 'UPDATE', 'REFERENCES')
ORDER BY 4, 7, 6
GO

CREATE PROCEDURE sp_server_info @attribute_id int = NULL AS
SELECT id AS attribute_id, CAST(name AS varchar(60)) AS attribute_name, CAST(setting AS varchar(255)) AS attribute_value
FROM (VALUES
    (1, 'DBMS_NAME', 'Microsoft SQL Server'), (2, 'DBMS_VER', @@VERSION), (10, 'OWNER_TERM', 'owner'), (11, 'TABLE_TERM', 'table'),
    (12, 'MAX_OWNER_NAME_LENGTH', '128'), (13, 'TABLE_LENGTH', '128'), (14, 'MAX_QUAL_LENGTH', '128'), (15, 'COLUMN_LENGTH', '128'),
    (16, 'IDENTIFIER_CASE', 'MIXED'), (17, 'TX_ISOLATION', '2'), (19, 'SAVEPOINT_SUPPORT', 'Y'), (20, 'MULTI_RESULT_SETS', 'Y'),
    (101, 'QUALIFIER_TERM', 'database'), (110, 'DDL_IN_TRANSACTION', 'Y')
) AS attributes (id, name, setting)
WHERE @attribute_id IS NULL OR id = @attribute_id
ORDER BY id
GO

-- Bulk copy asks for this, to encode each varchar in its column's code page.
CREATE PROCEDURE sp_tablecollations_100 @object nvarchar(4000) AS
DECLARE @table int = OBJECT_ID(IIF(PARSENAME(@object, 1) LIKE '#%', 'tempdb..' + QUOTENAME(PARSENAME(@object, 1)), @object))
SELECT column_id AS colid, name, CAST(COLLATIONPROPERTY(collation_name, 'TDSCollation') AS binary(5)) AS tds_collation,
    collation_name AS [collation]
FROM (
    SELECT column_id, name, collation_name FROM sys.columns WHERE object_id = @table
    UNION ALL
    SELECT column_id, name, collation_name FROM tempdb.sys.columns WHERE object_id = @table
) AS columns
ORDER BY colid
GO

CREATE PROCEDURE sp_bcp_dbcmptlevel @dbname sysname AS
SELECT compatibility_level FROM sys.databases WHERE name = @dbname
