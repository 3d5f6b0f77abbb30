package pgcatalog

import (
	"mppd/internal/data/types"
	"mppd/internal/sql/function"
)

// Clients ask about kinds of object that the warehouse does not have, or does not list here. The views
// here are empty, and the functions give what they give for an unknown OID.

var absentViews = []struct {
	oid           uint32
	name, columns string
}{
	{1261, "pg_auth_members", "oid oid, roleid oid, member oid, grantor oid, admin_option bool, inherit_option bool, set_option bool"},
	{2611, "pg_inherits", "inhrelid oid, inhparent oid, inhseqno int4, inhdetachpending bool"},
	{3350, "pg_partitioned_table", `partrelid oid, partstrat "char", partnatts int2, partdefid oid, partattrs int2vector,
		partclass oidvector, partcollation oidvector, partexprs pg_node_tree`},
	{3256, "pg_policy", `oid oid, polname name, polrelid oid, polcmd "char", polpermissive bool, polroles oid[],
		polqual pg_node_tree, polwithcheck pg_node_tree`},
	{3381, "pg_statistic_ext", `oid oid, stxrelid oid, stxname name, stxnamespace oid, stxowner oid, stxstattarget int4,
		stxkeys int2vector, stxkind "char"[], stxexprs pg_node_tree`},
	{6104, "pg_publication", `oid oid, pubname name, pubowner oid, puballtables bool, pubinsert bool, pubupdate bool,
		pubdelete bool, pubtruncate bool, pubviaroot bool`},
	{6106, "pg_publication_rel", "oid oid, prpubid oid, prrelid oid, prqual pg_node_tree, prattrs int2vector"},
	{6237, "pg_publication_namespace", "oid oid, pnpubid oid, pnnspid oid"},
	{2620, "pg_trigger", `oid oid, tgrelid oid, tgparentid oid, tgname name, tgfoid oid, tgtype int2, tgenabled "char",
		tgisinternal bool, tgconstrrelid oid, tgconstrindid oid, tgconstraint oid, tgdeferrable bool, tginitdeferred bool,
		tgnargs int2, tgattr int2vector, tgargs bytea, tgqual pg_node_tree, tgoldtable name, tgnewtable name`},
	{3466, "pg_event_trigger", `oid oid, evtname name, evtevent name, evtowner oid, evtfoid oid, evtenabled "char", evttags text[]`},
	{2618, "pg_rewrite", `oid oid, rulename name, ev_class oid, ev_type "char", ev_enabled "char", is_instead bool,
		ev_qual pg_node_tree, ev_action pg_node_tree`},
	{3541, "pg_range", `rngtypid oid, rngsubtype oid, rngmultitypid oid, rngcollation oid, rngsubopc oid, rngcanonical regproc,
		rngsubdiff regproc`},
	{2616, "pg_opclass", `oid oid, opcmethod oid, opcname name, opcnamespace oid, opcowner oid, opcfamily oid, opcintype oid,
		opcdefault bool, opckeytype oid`},
	{3501, "pg_enum", "oid oid, enumtypid oid, enumsortorder float4, enumlabel name"},
	{3079, "pg_extension", `oid oid, extname name, extowner oid, extnamespace oid, extrelocatable bool, extversion text,
		extconfig oid[], extcondition text[]`},
	{3118, "pg_foreign_table", "ftrelid oid, ftserver oid, ftoptions text[]"},
	{1417, "pg_foreign_server", `oid oid, srvname name, srvowner oid, srvfdw oid, srvtype text, srvversion text, srvacl aclitem[],
		srvoptions text[]`},
	{2328, "pg_foreign_data_wrapper", `oid oid, fdwname name, fdwowner oid, fdwhandler oid, fdwvalidator oid, fdwacl aclitem[],
		fdwoptions text[]`},
	{826, "pg_default_acl", `oid oid, defaclrole oid, defaclnamespace oid, defaclobjtype "char", defaclacl aclitem[]`},
	{2964, "pg_db_role_setting", "setdatabase oid, setrole oid, setconfig text[]"},
	{12011, "pg_available_extensions", "name name, default_version text, installed_version text, comment text"},
	{1214, "pg_shdepend", `dbid oid, classid oid, objid oid, objsubid int4, refclassid oid, refobjid oid, deptype "char"`},
	{1418, "pg_user_mapping", `oid oid, umuser oid, umserver oid, umoptions text[]`},
	{2600, "pg_aggregate", `aggfnoid regproc, aggkind "char", aggnumdirectargs int2, aggtransfn regproc, aggfinalfn regproc,
	aggcombinefn regproc, aggserialfn regproc, aggdeserialfn regproc, aggmtransfn regproc, aggminvtransfn regproc,
	aggmfinalfn regproc, aggfinalextra bool, aggmfinalextra bool, aggfinalmodify "char", aggmfinalmodify "char", aggsortop oid,
	aggtranstype oid, aggtransspace int4, aggmtranstype oid, aggmtransspace int4, agginitval text, aggminitval text`},
	{2602, "pg_amop", `oid oid, amopfamily oid, amoplefttype oid, amoprighttype oid, amopstrategy int2, amoppurpose "char",
	amopopr oid, amopmethod oid, amopsortfamily oid`},
	{2603, "pg_amproc", `oid oid, amprocfamily oid, amproclefttype oid, amprocrighttype oid, amprocnum int2, amproc regproc`},
	{2605, "pg_cast", `oid oid, castsource oid, casttarget oid, castfunc oid, castcontext "char", castmethod "char"`},
	{2607, "pg_conversion", `oid oid, conname name, connamespace oid, conowner oid, conforencoding int4, contoencoding int4,
	conproc regproc, condefault bool`},
	{2617, "pg_operator", `oid oid, oprname name, oprnamespace oid, oprowner oid, oprkind "char", oprcanmerge bool,
	oprcanhash bool, oprleft oid, oprright oid, oprresult oid, oprcom oid, oprnegate oid, oprcode regproc, oprrest regproc,
	oprjoin regproc`},
	{2753, "pg_opfamily", `oid oid, opfmethod oid, opfname name, opfnamespace oid, opfowner oid`},
	{2995, "pg_largeobject_metadata", `oid oid, lomowner oid, lomacl aclitem[]`},
	{3394, "pg_init_privs", `objoid oid, classoid oid, objsubid int4, privtype "char", initprivs aclitem[]`},
	{3576, "pg_transform", `oid oid, trftype oid, trflang oid, trffromsql regproc, trftosql regproc`},
	{3592, "pg_shseclabel", `objoid oid, classoid oid, provider text, label text`},
	{3596, "pg_seclabel", `objoid oid, classoid oid, objsubid int4, provider text, label text`},
	{3600, "pg_ts_dict", `oid oid, dictname name, dictnamespace oid, dictowner oid, dicttemplate oid, dictinitoption text`},
	{3601, "pg_ts_parser", `oid oid, prsname name, prsnamespace oid, prsstart regproc, prstoken regproc, prsend regproc,
	prsheadline regproc, prslextype regproc`},
	{3602, "pg_ts_config", `oid oid, cfgname name, cfgnamespace oid, cfgowner oid, cfgparser oid`},
	{3764, "pg_ts_template", `oid oid, tmplname name, tmplnamespace oid, tmplinit regproc, tmpllexize regproc`},
	{6100, "pg_subscription", `oid oid, subdbid oid, subskiplsn text, subname name, subowner oid, subenabled bool,
	subbinary bool, substream "char", subtwophasestate "char", subdisableonerr bool, subpasswordrequired bool,
	subrunasowner bool, subconninfo text, subslotname name, subsynccommit text, subpublications text[], suborigin text`},
	{12018, "pg_policies", `schemaname name, tablename name, policyname name, permissive text, roles name[], cmd text, qual text,
	with_check text`},
	{12023, "pg_rules", `schemaname name, tablename name, rulename name, definition text`},
	{12073, "pg_locks", `locktype text, database oid, relation oid, page int4, tuple int2, virtualxid text, transactionid xid,
	classid oid, objid oid, objsubid int2, virtualtransaction text, pid int4, mode text, granted bool, fastpath bool,
	waitstart timestamptz`},
	{12085, "pg_available_extension_versions", `name name, version text, installed bool, superuser bool, trusted bool,
	relocatable bool, schema name, requires name[], comment text`},
	{12090, "pg_prepared_xacts", `transaction xid, gid text, prepared timestamptz, owner name, database name`},
	{12099, "pg_seclabels", `objoid oid, classoid oid, objsubid int4, objtype text, objnamespace oid, objname text,
	provider text, label text`},
	{12249, "pg_stat_ssl", `pid int4, ssl bool, version text, cipher text, bits int4, client_dn text, client_serial numeric,
	issuer_dn text`},
	{12253, "pg_stat_gssapi", `pid int4, gss_authenticated bool, principal text, encrypted bool, credentials_delegated bool`},
	{12257, "pg_replication_slots", `slot_name name, plugin name, slot_type text, datoid oid, database name, temporary bool,
	active bool, active_pid int4, xmin xid, catalog_xmin xid, restart_lsn text, confirmed_flush_lsn text, wal_status text,
	safe_wal_size int8, two_phase bool, conflicting bool`},
	{12331, "pg_user_mappings", `umid oid, srvid oid, srvname name, umuser oid, usename name, umoptions text[]`},
}

func init() {
	for _, v := range absentViews {
		defineView(v.oid, "pg_catalog."+v.name, v.columns, nil)
	}
	none := func(*Context, []types.Value) types.Value { return null }
	defineLookup("PG_GET_RULEDEF PG_GET_TRIGGERDEF PG_GET_PARTKEYDEF PG_GET_STATISTICSOBJDEF PG_GET_STATISTICSOBJDEF_COLUMNS",
		"oid, [bit]", types.Text, none).
		Does("Gives NULL: there are none of PostgreSQL's rules, triggers, partitions or extended statistics.", "pg_get_ruledef(0)", "NULL")
	defineLookup("PG_GET_FUNCTION_SQLBODY", "oid", types.Text, none).
		Does("Gives NULL: the functions of pg_proc are built in.", "pg_get_function_sqlbody(0)", "NULL")
	defineLookup("PG_STAT_GET_NUMSCANS", "oid", types.BigInt, none).
		Does("Gives NULL: scans are not counted by index.", "pg_stat_get_numscans(0)", "NULL")
	no := func(*Context, []types.Value) types.Value { return flag(false) }
	defineLookup("PG_RELATION_IS_PUBLISHABLE", "regclass", types.Bit, no).
		Does("Gives false: there is no logical replication.", "pg_relation_is_publishable('pg_class')", "f")
	defineLookup("PG_IS_IN_RECOVERY", "", types.Bit, no).
		Does("Gives false: the server is not a standby.", "pg_is_in_recovery()", "f")
	defineLookup("PG_IS_OTHER_TEMP_SCHEMA", "oid", types.Bit, no).
		Does("Gives false: other sessions' temporary tables are not listed.", "pg_is_other_temp_schema(0)", "f")
	defineLookup("PG_ADVISORY_UNLOCK_ALL", "", types.Void,
		func(*Context, []types.Value) types.Value { return text("") }).
		Does("Does nothing: there are no advisory locks.", "pg_advisory_unlock_all() = ''", "t")

	topic.DefineTable("PG_PARTITION_ANCESTORS", "regclass", &function.Table{
		Doc:     "Gives no rows: no table is a partition of another.",
		Example: function.Example{SQL: "pg_partition_ancestors('pg_class')"},
		Columns: func([]types.Type) []function.TableColumn {
			return []function.TableColumn{{Name: "relid", OtherName: "pg_partition_ancestors", Type: types.RegClass}}
		},
		Rows: func(*function.Call, function.Emit) error { return nil },
	})
}
