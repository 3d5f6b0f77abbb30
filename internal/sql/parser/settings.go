package parser

import (
	"strconv"
	"strings"

	"mppd/internal/sql/ast"
	"mppd/internal/sql/parser/token"
)

func init() {
	define((*parser).set, "SET", "SET SESSION")
	define((*parser).reset, "RESET")
	define(func(_ *parser, start ast.Start) ast.Statement { return &ast.Revert{Start: start, All: true} },
		"RESET ROLE", "SET ROLE NONE", "RESET SESSION AUTHORIZATION", "SET SESSION AUTHORIZATION DEFAULT")
	define((*parser).show, "SHOW")
	define((*parser).unlisten, "UNLISTEN")
}

// set = [ LOCAL ] setting { "," setting } [ "=" | TO ] ( DEFAULT | word { "," word } )
func (p *parser) set(start ast.Start) ast.Statement {
	if p.Peek().Kind == token.Variable {
		return p.setVariable(start)
	}
	s := &ast.Set{Start: start, Local: p.Accept("LOCAL")}
	p.Refuse("ROLE", "AUTHORIZATION", "CONSTRAINTS", "STATISTICS")
	s.Names = token.List(p, p.setting)
	name, assigns := strings.ToLower(s.Names[0].Text), p.AcceptAny("=", "TO")
	if !assigns && (p.Is("ON") || p.Is("OFF")) {
		p.NoteTSQL()
	}
	switch {
	case p.Accept("DEFAULT") || name == "timezone" && p.Accept("LOCAL"):
		s.ToDefault = true
	case name == "timezone" && p.Accept("INTERVAL"):
		s.Value = p.intervalZone()
	case p.AtVariable():
		s.From = p.Variable()
	case name == "autocommit" && (p.Is("ON") || p.Is("OFF")):
		s.Names[0].Text, s.Value = "IMPLICIT_TRANSACTIONS", strconv.FormatBool(p.Advance().Key == "OFF")
	case name == "search_path":
		s.Value = strings.Join(token.List(p, p.pathElement), ", ")
	case name == "lock_timeout" && !assigns: // in T-SQL, -1 is no limit and 0 no wait
		s.Value = p.Word()
		if other, ok := map[string]string{"-1": "0", "0": "1"}[s.Value]; ok {
			s.Value = other
		}
	default:
		s.Value = strings.Join(token.List(p, p.Word), ", ")
	}
	return s
}

// intervalZone = string [ HOUR [ TO MINUTE ] ]. It returns the zone in POSIX's form, whose sign is the opposite.
func (p *parser) intervalZone() string {
	offset := p.Word()
	p.Accept("HOUR")
	p.Accept("TO", "MINUTE")
	if west, ok := strings.CutPrefix(offset, "-"); ok {
		return "<-" + west + ">+" + west
	}
	east := strings.TrimPrefix(offset, "+")
	return "<+" + east + ">-" + east
}

func (p *parser) pathElement() string {
	name := p.Word()
	if name == "" || strings.ContainsAny(name, `$", `) {
		return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
	}
	return name
}

func (p *parser) setting() ast.Ident {
	pos := p.Pos()
	switch {
	case p.Accept("TIME", "ZONE"):
		return ast.Ident{Pos: pos, Text: "TimeZone"}
	case p.Accept("TRANSACTION", "ISOLATION", "LEVEL"):
		return ast.Ident{Pos: pos, Text: "transaction_isolation"}
	case p.Accept("NAMES"):
		return ast.Ident{Pos: pos, Text: "client_encoding"}
	case p.Accept("SCHEMA"):
		return ast.Ident{Pos: pos, Text: "search_path"}
	}
	name := p.Label()
	for p.Accept(".") {
		name.Text += "." + p.Label().Text
	}
	return name
}

func (p *parser) reset(start ast.Start) ast.Statement {
	return &ast.Reset{Start: start, All: p.Is("ALL"), Name: p.setting()}
}

func (p *parser) show(start ast.Start) ast.Statement {
	return &ast.Show{Start: start, All: p.Is("ALL"), Name: p.setting()}
}

// unlisten = "*" | ident
func (p *parser) unlisten(start ast.Start) ast.Statement {
	if !p.Accept("*") {
		p.Ident()
	}
	return &ast.Unlisten{Start: start}
}
