package pgcatalog

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"mppd/internal/data/compound"
	"mppd/internal/data/pgtype"
	"mppd/internal/data/types"
	"mppd/internal/sql/function"
)

// A procedure is a row of pg_proc: a built-in function with its first overload, or what reads or writes a type.
type procedure struct {
	oid        uint32
	name       string
	kind       byte
	volatility function.Volatility
	returnsSet bool
	args       []types.Type
	result     types.Type
}

type procedureList struct {
	all    []*procedure
	byName map[string]*procedure
}

const firstProcedureOID = 6500

var procedures = sync.OnceValue(func() *procedureList {
	l := &procedureList{byName: map[string]*procedure{}}
	add := func(p *procedure) {
		if l.byName[p.name] == nil {
			p.oid = firstProcedureOID + uint32(len(l.all))
			l.all, l.byName[p.name] = append(l.all, p), p
		}
	}
	for _, t := range pgtype.All() {
		names := transferFunctions(t)
		for i, wire := range []types.Type{types.Text, types.Varbinary} {
			add(&procedure{name: names[2*i], kind: 'f', args: []types.Type{wire}, result: t.Holds})
			add(&procedure{name: names[2*i+1], kind: 'f', args: []types.Type{t.Holds}, result: wire})
		}
	}
	callable := regexp.MustCompile(`^\w+$`)
	for name := range function.Names() {
		if callable.MatchString(name) {
			add(builtinProcedure(name))
		}
	}
	return l
})

func builtinProcedure(name string) *procedure {
	p := &procedure{name: strings.ToLower(name), kind: 'f'}
	if f := function.LookupScalar(name); f != nil {
		p.args, p.volatility = sampleArguments(f.Overloads[0].Params), f.Volatility
		p.result = f.Overloads[0].Result(p.args)
	} else if f := function.LookupTable(name); f != nil {
		p.args, p.result, p.returnsSet = sampleArguments(f.Params), types.RecordOf(), true
		if columns := f.Columns(p.args); len(columns) == 1 {
			p.result = columns[0].Type
		}
	} else {
		f := function.LookupAggregate(name)
		p.args, p.kind = sampleArguments(f.Params[:1]), 'a'
		p.result = f.Result(p.args)
	}
	return p
}

// sampleArguments gives each parameter a type that it takes.
func sampleArguments(params []function.Param) (args []types.Type) {
	for _, p := range params {
		candidates := []types.Type{types.BigInt, types.Text, types.Varbinary}
		if !p.Fallback.IsUnknown() {
			args = append(args, p.Fallback)
		} else {
			args = append(args, candidates[max(slices.IndexFunc(candidates, p.Accepts), 0)])
		}
	}
	return args
}

func procedureWith(oid uint32) *procedure {
	if all := procedures().all; oid >= firstProcedureOID && int(oid-firstProcedureOID) < len(all) {
		return all[oid-firstProcedureOID]
	}
	return nil
}

func procedureReference(oid uint32) types.Value {
	if p := procedureWith(oid); p != nil {
		return compound.Reference(oid, p.name)
	}
	return unknownReference(oid)
}

func (p *procedure) arguments() string {
	names := make([]string, len(p.args))
	for i, t := range p.args {
		names[i] = pgtype.Of(t).SQLName
	}
	return strings.Join(names, ", ")
}

func init() {
	defineView(1255, "pg_catalog.pg_proc", `oid oid, proname name, pronamespace oid = 11, proowner oid = 10, prolang oid = 12,
		procost float4 = 1, prorows float4 = 0, provariadic oid = 0, prosupport regproc, prokind "char", prosecdef bool = f,
		proleakproof bool = f, proisstrict bool = f, proretset bool, provolatile "char", proparallel "char" = s, pronargs int2,
		pronargdefaults int2 = 0, prorettype oid, proargtypes oidvector, proallargtypes oid[] = NULL, proargmodes "char"[] = NULL,
		proargnames text[] = NULL, proargdefaults pg_node_tree = NULL, protrftypes oid[] = NULL, prosrc text, probin text = NULL,
		prosqlbody pg_node_tree = NULL, proconfig text[] = NULL, proacl aclitem[] = NULL`, func(_ *Context, add adder) {
		for _, p := range procedures().all {
			args := make([]types.Value, len(p.args))
			for i, t := range p.args {
				args[i] = number(pgtype.Of(t).OID)
			}
			add(number(p.oid), text(p.name), unknownReference(0), char(p.kind), flag(p.returnsSet), char("issv"[p.volatility]),
				number(len(args)), number(pgtype.Of(p.result).OID), compound.ArrayValue(types.OID, args...), text(p.name))
		}
	})
	defineView(2612, "pg_catalog.pg_language", `oid oid = 12, lanname name = internal, lanowner oid = 10, lanispl bool = f,
		lanpltrusted bool = f, lanplcallfoid oid = 0, laninline oid = 0, lanvalidator oid = 0, lanacl aclitem[] = NULL`, oneRow)

	ofProcedure := func(describe func(p *procedure) types.Value) func(*Context, []types.Value) types.Value {
		return func(_ *Context, args []types.Value) types.Value {
			if p := procedureWith(oidIn(args[0])); p != nil {
				return describe(p)
			}
			return null
		}
	}
	defineLookup("PG_FUNCTION_IS_VISIBLE", "oid", types.Bit,
		ofProcedure(func(*procedure) types.Value { return flag(true) })).
		Does("Says whether a bare name finds a function.", "pg_function_is_visible('version'::regproc)", "t")
	defineLookup("PG_GET_FUNCTION_ARGUMENTS PG_GET_FUNCTION_IDENTITY_ARGUMENTS", "oid", types.Text,
		ofProcedure(func(p *procedure) types.Value { return text(p.arguments()) })).
		Does("Lists the parameters of a function.", "pg_get_function_arguments('int4out'::regproc)", "integer")
	defineLookup("PG_GET_FUNCTION_RESULT", "oid", types.Text, ofProcedure(func(p *procedure) types.Value {
		if p.returnsSet {
			return text("SETOF " + pgtype.Of(p.result).SQLName)
		}
		return text(pgtype.Of(p.result).SQLName)
	})).
		Does("Gives the result type of a function.", "pg_get_function_result('version'::regproc)", "text")
}
