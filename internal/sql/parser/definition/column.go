package definition

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/parser/token"
	"mppd/internal/sql/schema"
)

// ColumnDefinitions = column { "," column } [ "," ]
func (p *Parser) ColumnDefinitions() []ast.ColumnDefinition {
	columns := []ast.ColumnDefinition{p.ColumnDefinition()}
	for p.Accept(",") && !p.Is(")") { // T-SQL allows a last comma
		columns = append(columns, p.ColumnDefinition())
	}
	return columns
}

var serialTypes = map[string]string{"serial": "int", "serial4": "int", "bigserial": "bigint", "serial8": "bigint", "smallserial": "smallint", "serial2": "smallint"}

// ColumnDefinition = ident type { COLLATE name | [ NOT ] NULL | [ CONSTRAINT name ] DEFAULT value | key | identity | generated | mask }
func (p *Parser) ColumnDefinition() ast.ColumnDefinition {
	c := ast.ColumnDefinition{Name: p.Ident()}
	if p.Is("AS") {
		p.Unsupported("a computed column")
	}
	c.Type = p.TypeName()
	if integer, ok := serialTypes[c.Type.Name]; ok {
		c.Type.Name, c.Identity = integer, &schema.Identity{Seed: 1, Step: 1, TakesValues: true}
	}
	var constraint ast.Ident
	for nullable := false; ; {
		switch {
		case nullable && p.Is("NOT", "NULL"), c.NotNull && p.Is("NULL"):
			panic(sqlerr.New(sqlerr.Syntax, "column %q is declared both NULL and NOT NULL", c.Name.Text).At(p.Peek().Pos))
		case c.Default != nil && p.Is("DEFAULT"):
			panic(sqlerr.New(sqlerr.Syntax, "column %q has two defaults", c.Name.Text).At(p.Peek().Pos))
		case p.Accept("COLLATE"):
			c.Collation = p.Name().Last()
		case p.Accept("NOT", "NULL"):
			c.NotNull = true
		case p.Accept("NULL"):
			nullable = true
		case p.atKey():
			c.Keys = append(c.Keys, p.key(&c.Name))
		case p.Accept("CONSTRAINT"):
			constraint = p.Ident()
		case p.Accept("DEFAULT"):
			c.DefaultName = constraint
			c.Default, c.DefaultText = p.defaultValue()
		case p.Accept("IDENTITY"):
			p.NoteTSQL()
			c.Identity = p.identity()
			p.Accept("NOT", "FOR", "REPLICATION")
		case p.Accept("GENERATED"):
			c.Identity = p.generated()
		case p.Accept("MASKED"):
			c.Mask = p.mask()
		default:
			p.Refuse("SPARSE", "ROWGUIDCOL")
			return c
		}
	}
}

func (p *Parser) defaultValue() (value ast.Expr, text string) {
	pos := p.Pos()
	value = p.Value()
	return value, p.Source(pos)
}

// identity = IDENTITY [ "(" seed "," step ")" ]
func (p *Parser) identity() *schema.Identity {
	identity := &schema.Identity{Seed: 1, Step: 1}
	if p.Accept("(") {
		identity.Seed = p.signedInteger()
		p.Expect(",")
		identity.Step = p.signedInteger()
		p.Expect(")")
	}
	return identity
}

// generated = GENERATED ( ALWAYS | BY DEFAULT ) AS IDENTITY [ "(" sequenceOptions ")" ]
func (p *Parser) generated() *schema.Identity {
	identity := &schema.Identity{Seed: 1, Step: 1, TakesValues: p.Accept("BY", "DEFAULT")}
	if !identity.TakesValues {
		p.Expect("ALWAYS")
	}
	if !p.Accept("AS", "IDENTITY") {
		p.Unsupported("a computed column")
	}
	if !p.Is("(") {
		return identity
	}
	o := token.Parenthesized(p, p.sequenceOptions)
	if o.Cycle != nil && *o.Cycle {
		panic(sqlerr.Unsupported("an identity that cycles").At(o.Offset()))
	}
	identity.Step = *cmp.Or(o.Step, &identity.Step)
	if identity.Step > 0 {
		identity.Seed, identity.Limit = *cmp.Or(o.Start, o.Min, new(int64(1))), o.Max
	} else {
		identity.Seed, identity.Limit = *cmp.Or(o.Start, o.Max, new(int64(-1))), o.Min
	}
	if o.Name != nil {
		identity.Sequence = o.Name.Last().Text
	}
	return identity
}

func (p *Parser) signedInteger() int64 {
	pos := p.Pos()
	n, err := strconv.ParseInt(p.Word(), 10, 64)
	if err != nil {
		panic(sqlerr.New(sqlerr.Syntax, "expected a whole number that fits bigint").At(pos.Offset()))
	}
	return n
}

var maskForms = []*regexp.Regexp{
	regexp.MustCompile(`(?i)^\s*(default|email)\s*\(\s*\)\s*$`),
	regexp.MustCompile(`(?is)^\s*(partial)\s*\(\s*(\d{1,4})\s*,\s*"(.*)"\s*,\s*(\d{1,4})\s*\)\s*$`),
	regexp.MustCompile(`(?i)^\s*(random)\s*\(\s*(-?\d+(?:\.\d+)?)\s*,\s*(-?\d+(?:\.\d+)?)\s*\)\s*$`),
}

// mask = MASKED WITH "(" FUNCTION "=" string ")"
func (p *Parser) mask() *schema.Mask {
	p.Expect("WITH", "(", "FUNCTION", "=")
	pos, text := p.Pos(), p.Word()
	p.Expect(")")
	for _, form := range maskForms {
		if m := form.FindStringSubmatch(text); m != nil {
			return &schema.Mask{Function: strings.ToLower(m[1]), Args: m[2:], Text: text}
		}
	}
	panic(sqlerr.New(sqlerr.InvalidParameter, "%q is not a mask", sqlerr.Excerpt(text)).At(pos.Offset()).
		Hint(`The masks are default(), email(), partial(prefix, "padding", suffix) and random(low, high).`))
}
