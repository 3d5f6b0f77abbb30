package types

import (
	"strings"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/wide"
)

// Max is the argument of varchar(max).
const Max = -1

// MaxName is the most characters in a name, and so the length of a sysname.
const MaxName = 128

var byName = func() map[string]Type {
	char := Type{Kind: KindChar, Length: 1, Collation: Text.Collation}
	nchar, nvarchar := char, Text
	nchar.National, nvarchar.National = true, true
	sysname := nvarchar
	sysname.Length = MaxName
	names := map[string]Type{}
	for spellings, t := range map[string]Type{
		"bit,bool,boolean":              Bit,
		"tinyint":                       TinyInt,
		"smallint,int2":                 SmallInt,
		"int,integer,int4":              Int,
		"bigint,int8":                   BigInt,
		"smallmoney":                    SmallMoney,
		"money":                         Money,
		"decimal,dec,numeric":           Decimal(wide.MaxDigits, DefaultScale),
		"real,float4":                   Real,
		"float,float8,double precision": Float,
		"char,character":                char,
		"nchar":                         nchar,
		"varchar,character varying,char varying,text,bpchar": Text,
		"nvarchar,nchar varying,ntext":                       nvarchar,
		"sysname":                                            sysname,
		"binary":                                             {Kind: KindBinary, Length: 1},
		"varbinary,binary varying,bytea,image":               Varbinary,
		"uniqueidentifier,uuid":                              UUID,
		"sql_variant":                                        Variant,
		"interval":                                           Interval,
		"date":                                               Date,
		"time,time without time zone":                        Time,
		"smalldatetime":                                      SmallDateTime,
		"datetime":                                           DateTime,
		"datetime2,timestamp,timestamp without time zone":     DateTime2,
		"datetimeoffset,timestamptz,timestamp with time zone": DateTimeOffset,
	} {
		for name := range strings.SplitSeq(spellings, ",") {
			names[name] = t
		}
	}
	for _, t := range domainTypes {
		names[t.String()] = t
	}
	return names
}()

// IsName reports whether name is a type's, in either dialect.
func IsName(name string) bool {
	_, ok := byName[strings.ToLower(name)]
	return ok
}

// Named returns the type spelt name(args...).
func Named(name string, args []int) (Type, error) {
	if element, ok := strings.CutSuffix(name, "[]"); ok {
		t, err := Named(element, args)
		return ArrayOf(t), err
	}
	t, ok := byName[strings.ToLower(name)]
	if !ok {
		return Unknown, sqlerr.New(sqlerr.UndefinedObject, "type %q does not exist", name)
	}
	if len(args) == 0 {
		return t, nil
	}
	n, valid := args[0], len(args) == 1 && t.Domain == NoDomain
	switch t.Kind {
	case KindDecimal:
		t.Precision, t.Scale = n, 0
		if len(args) == 2 {
			t.Scale = args[1]
		}
		valid = len(args) <= 2 && 1 <= n && n <= wide.MaxDigits && 0 <= t.Scale && t.Scale <= n
	case KindChar, KindBinary:
		t.Length, valid = n, valid && 1 <= n && n <= 8000
	case KindVarchar, KindVarbinary:
		t.Length, valid = max(n, 0), valid && n != 0
	case KindTime, KindDateTime2, KindDateTimeOffset:
		t.Scale, valid = n, valid && 0 <= n && n <= 7
	case KindFloat:
		valid = valid && 1 <= n && n <= 53
		if n <= 24 {
			t = Real
		}
	default:
		valid = false
	}
	if !valid {
		return Unknown, sqlerr.New(sqlerr.InvalidParameter, "invalid length, precision or scale for type %s", name)
	}
	return t, nil
}
