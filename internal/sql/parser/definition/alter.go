package definition

import (
	"mppd/internal/sql/ast"
	"mppd/internal/sql/parser/token"
)

func init() {
	define((*Parser).alterTable, "ALTER TABLE")
	define((*Parser).renameObject, "RENAME OBJECT")
	define((*Parser).alterSchema, "ALTER SCHEMA")
	define((*Parser).setIdentityInsert, "SET IDENTITY_INSERT")
}

// alterTable = [ IF EXISTS ] [ ONLY ] name ( storage | alterObject | [ WITH ( CHECK | NOCHECK ) ] action { "," action } )
func (p *Parser) alterTable(start ast.Start) ast.Statement {
	ifExists := p.Accept("IF", "EXISTS")
	if p.Ahead(1).IsName() && p.Ahead(2).Key != "TO" && p.Ahead(2).Key != "RANGE" {
		p.Accept("ONLY")
	}
	name := p.Name()
	if storage := p.alterStorage(start, name); storage != nil {
		return storage
	}
	if s := p.alterObject(start, name, ifExists); s != nil {
		return s
	}
	unvalidated := !p.Accept("WITH", "CHECK") && p.Accept("WITH", "NOCHECK")
	s := &ast.AlterTable{Start: start, Table: name, IfExists: ifExists, Actions: p.tableActions()}
	for i, action := range s.Actions {
		if added, ok := action.(ast.AddKey); ok && unvalidated {
			added.Unvalidated = true
			s.Actions[i] = added
		}
	}
	return s
}

// alterObject parses what PostgreSQL's ALTER does to any kind of relation. If none of it comes next, it returns nil.
//
//	RENAME renameTo | SET SCHEMA ident | OWNER TO ident
func (p *Parser) alterObject(start ast.Start, name ast.Name, ifExists bool) ast.Statement {
	switch {
	case p.Accept("RENAME"):
		return p.renameTo(&ast.Rename{Start: start, IfExists: ifExists, Object: name})
	case p.Accept("SET", "SCHEMA"):
		return &ast.Transfer{Start: start, IfExists: ifExists, Object: name, To: p.Ident()}
	case p.Is("OWNER", "TO"):
		return p.ownerTo(start, ast.Securable{Class: ast.ObjectClass, Name: name})
	}
	return nil
}

// ownerTo = OWNER TO ( ident | CURRENT_USER | CURRENT_ROLE )
func (p *Parser) ownerTo(start ast.Start, on ast.Securable) ast.Statement {
	p.Expect("OWNER", "TO")
	s := &ast.SetOwner{Start: start, On: on, KeepsGrants: true, ToSelf: p.AcceptAny("CURRENT_USER", "CURRENT_ROLE")}
	if !s.ToSelf {
		s.Owner = p.Ident()
	}
	return s
}

// action = ADD addition | DROP removal | ALTER [ COLUMN ] alteration | ( VALIDATE | CHECK ) CONSTRAINT ident | CLUSTER ON ident
//
// PostgreSQL repeats the verb after each comma. T-SQL lets the last one stand.
func (p *Parser) tableActions() (actions []ast.TableAction) {
	verb, dropsColumns := "", false
	for more := true; more; more = p.Accept(",") {
		word := p.Peek().Key
		if p.AcceptAny("ADD", "DROP", "ALTER") {
			verb, dropsColumns = word, false
		}
		switch {
		case p.Accept("VALIDATE", "CONSTRAINT"), verb == "" && p.Accept("CHECK", "CONSTRAINT"):
			actions = append(actions, ast.ValidateConstraint{Name: p.Ident()})
		case verb == "" && p.Accept("CLUSTER", "ON"):
			actions = append(actions, ast.ClusterOn{Index: p.Ident()})
		case verb == "ADD":
			actions = append(actions, p.addition())
		case verb == "DROP":
			dropsColumns = !p.Accept("CONSTRAINT") && (p.Accept("COLUMN") || dropsColumns)
			actions = append(actions, p.removal(dropsColumns))
		case verb == "ALTER":
			p.Accept("COLUMN")
			actions = append(actions, p.alteration(p.Ident())...)
		default:
			if p.Peek().Kind != token.Word {
				p.Fail()
			}
			p.Unsupported("ALTER TABLE " + p.Peek().Key)
		}
	}
	return actions
}

// addition = key | [ CONSTRAINT ident ] DEFAULT value FOR ident | [ COLUMN ] [ IF NOT EXISTS ] column [ WITH VALUES ]
func (p *Parser) addition() ast.TableAction {
	if p.atKey() {
		return ast.AddKey{Key: p.key(nil)}
	}
	if p.Is("CONSTRAINT") || p.Is("DEFAULT") {
		var s ast.SetDefault
		if p.Accept("CONSTRAINT") {
			s.Name = p.Ident()
		}
		p.Expect("DEFAULT")
		s.Value, s.Text = p.defaultValue()
		p.Expect("FOR")
		s.Column = p.Ident()
		return s
	}
	// ADD COLUMN is PostgreSQL's spelling, where the old rows always get the default.
	s := ast.AddColumn{WithValues: p.Accept("COLUMN"), IfNotExists: p.Accept("IF", "NOT", "EXISTS"), ColumnDefinition: p.ColumnDefinition()}
	s.WithValues = p.Accept("WITH", "VALUES") || s.WithValues
	return s
}

// removal = [ COLUMN | CONSTRAINT ] [ IF EXISTS ] ident [ CASCADE | RESTRICT ]
func (p *Parser) removal(isColumn bool) ast.TableAction {
	ifExists, name := p.Accept("IF", "EXISTS"), p.Ident()
	p.AcceptAny("CASCADE", "RESTRICT")
	if isColumn {
		return ast.DropColumn{Name: name, IfExists: ifExists}
	}
	return ast.DropConstraint{Name: name, IfExists: ifExists}
}

// alteration = ident ( type [ COLLATE name ] [ mask ] [ [ NOT ] NULL ] | [ SET DATA ] TYPE type [ COLLATE name ] [ USING expr ]
//
//	| ( SET | DROP ) NOT NULL | SET DEFAULT value | DROP DEFAULT | ADD mask | DROP MASKED
//	| ADD generated | DROP IDENTITY [ IF EXISTS ] | RESTART [ [ WITH ] integer ] )
func (p *Parser) alteration(column ast.Ident) []ast.TableAction {
	sets := p.Is("SET")
	switch {
	case p.Accept("SET", "NOT", "NULL"), p.Accept("DROP", "NOT", "NULL"):
		return []ast.TableAction{ast.SetNotNull{Column: column, NotNull: sets}}
	case p.Accept("SET", "DEFAULT"):
		value, text := p.defaultValue()
		return []ast.TableAction{ast.SetDefault{Column: column, Value: value, Text: text, Replace: true}}
	case p.Accept("DROP", "DEFAULT"):
		return []ast.TableAction{ast.SetDefault{Column: column, Replace: true}}
	case p.Accept("ADD", "GENERATED"):
		return []ast.TableAction{ast.SetIdentity{Column: column, Verb: ast.Creates, Identity: p.generated()}}
	case p.Accept("DROP", "IDENTITY"):
		return []ast.TableAction{ast.SetIdentity{Column: column, Verb: ast.Drops, IfExists: p.Accept("IF", "EXISTS")}}
	case p.Is("RESTART"):
		return []ast.TableAction{ast.SetIdentity{Column: column, Verb: ast.Alters, RestartAt: p.sequenceOptions().RestartAt}}
	case p.Accept("ADD", "MASKED"):
		return []ast.TableAction{ast.SetMask{Column: column, Mask: p.mask()}}
	case p.Accept("DROP", "MASKED"):
		return []ast.TableAction{ast.SetMask{Column: column}}
	}
	isPostgres := p.Accept("SET", "DATA", "TYPE") || p.Accept("TYPE")
	retype := ast.SetType{Column: column, Type: p.TypeName()}
	if p.Accept("COLLATE") {
		retype.Collation = p.Name().Last()
	}
	if isPostgres {
		retype.Using, retype.RebuildsIndexes = p.Condition("USING"), true
		return []ast.TableAction{retype}
	}
	actions := []ast.TableAction{retype}
	if p.Accept("MASKED") {
		actions = append(actions, ast.SetMask{Column: column, Mask: p.mask()})
	}
	return append(actions, ast.SetNotNull{Column: column, NotNull: !p.Accept("NULL") && p.Accept("NOT", "NULL")})
}

// renameObject = [ "::" ] name renameTo
func (p *Parser) renameObject(start ast.Start) ast.Statement {
	p.Accept("::")
	return p.renameTo(&ast.Rename{Start: start, Object: p.Name()})
}

// renameTo = [ [ COLUMN ] ident | CONSTRAINT ident ] TO ident
func (p *Parser) renameTo(s *ast.Rename) ast.Statement {
	if p.Accept("CONSTRAINT") {
		s.Constraint = p.Ident()
	} else if p.Accept("COLUMN") || !p.Is("TO") {
		s.Column = p.Ident()
	}
	p.Expect("TO")
	s.To = p.Ident()
	if p.Is(".") {
		panic(p.Unexpected().Hint("The new name has one part: an object keeps its schema."))
	}
	return s
}

// alterSchema = ident ( TRANSFER [ OBJECT "::" ] name | ownerTo )
func (p *Parser) alterSchema(start ast.Start) ast.Statement {
	s := &ast.Transfer{Start: start, To: p.Ident()}
	if p.Is("OWNER") {
		return p.ownerTo(start, ast.Securable{Class: ast.SchemaClass, Name: ast.Name{s.To}})
	}
	p.Refuse("RENAME")
	p.Expect("TRANSFER")
	p.Accept("OBJECT", "::")
	s.Object = p.Name()
	return s
}

// setIdentityInsert = name ( ON | OFF )
func (p *Parser) setIdentityInsert(start ast.Start) ast.Statement {
	s := &ast.SetIdentityInsert{Start: start, Table: p.Name(), On: p.Accept("ON")}
	if !s.On {
		p.Expect("OFF")
	}
	return s
}
