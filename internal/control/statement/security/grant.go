package security

import (
	"fmt"
	"slices"
	"strings"

	"mppd/internal/control/catalog"
	"mppd/internal/control/statement"
	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/ddl"
	"mppd/internal/sql/schema"
)

func init() {
	register(grant)
	register(setOwner)
}

// securable finds what a statement names, and for an object also its definition.
func securable(c catalog.Catalog, s ast.Securable) (catalog.Securable, *schema.Entry, error) {
	switch s.Class {
	case ast.DatabaseClass:
		if s.Name != nil && catalog.DatabaseKey(s.Name.String()) != catalog.DatabaseKey(c.Of.Name) {
			return catalog.Securable{}, nil, sqlerr.Unsupported("a reference to another database").At(s.Name.Offset())
		}
		return c.Whole(), nil, nil
	case ast.SchemaClass:
		on := c.SchemaSecurable(s.Name.String())
		if on.ID == 0 {
			return on, nil, sqlerr.New(sqlerr.UndefinedSchema, "schema %q does not exist", s.Name).At(s.Name.Offset())
		}
		return on, nil, nil
	case ast.ObjectClass:
		entry, err := c.Find(s.Name)
		switch {
		case err == nil && entry == nil:
			err = sqlerr.New(sqlerr.UndefinedTable, "object %q does not exist", s.Name).At(s.Name.Offset())
		case err == nil && (entry.Relation().Session != 0 || catalog.IsSystemSchema(entry.Relation().Schema)):
			err = sqlerr.Unsupported("a permission on a temporary table or system view").At(s.Name.Offset())
		}
		if err != nil {
			return catalog.Securable{}, nil, err
		}
		return c.ObjectSecurable(entry.Relation()), entry, nil
	}
	p, err := principal(c, s.Name.Last(), s.Class)
	if err == nil && catalog.IsFixed(p) {
		err = sqlerr.New(sqlerr.InsufficientPrivilege, "%q is built in, and cannot be changed", p.Name).At(s.Name.Offset())
	}
	if err != nil {
		return catalog.Securable{}, nil, err
	}
	return catalog.PrincipalSecurable(p), nil, nil
}

var permissionsOn = map[ast.SecurableClass][]schema.Permission{
	ast.DatabaseClass: schema.DatabasePermissions, ast.SchemaClass: schema.ObjectPermissions, ast.ObjectClass: schema.ObjectPermissions,
	ast.UserClass: schema.PrincipalPermissions, ast.RoleClass: schema.PrincipalPermissions,
}

// columnKeys lists the columns that a privilege is for. With none, it is for the whole, which is the zero key.
func columnKeys(c catalog.Catalog, on catalog.Securable, entry *schema.Entry, p ast.Privilege) (keys []schema.ColumnKey, err error) {
	var columns []schema.Column
	switch {
	case !slices.Contains(permissionsOn[on.Class], p.Permission):
		return nil, sqlerr.New(sqlerr.InvalidGrant, "%s is not a permission on %s %q", p.Permission, strings.ToLower(string(on.Class)), on.Name).
			At(p.Offset())
	case p.Columns == nil:
		return []schema.ColumnKey{{}}, nil
	case entry == nil || !slices.Contains(schema.ColumnPermissions, p.Permission):
		return nil, sqlerr.New(sqlerr.InvalidGrant, "%s cannot have a list of columns here", p.Permission).At(p.Offset())
	case entry.Table != nil:
		columns = entry.Table.Columns
	case entry.View != nil:
		if columns, err = ddl.ViewColumns(c, entry.View); err != nil {
			return nil, err
		}
	}
	for _, name := range p.Columns {
		i := slices.IndexFunc(columns, func(c schema.Column) bool { return collate.SameName(c.Name, name.Text) })
		if i < 0 {
			return nil, sqlerr.New(sqlerr.UndefinedColumn, "column %q does not exist in %q", name.Text, on.Name).At(name.Offset())
		}
		keys = append(keys, entry.ColumnKey(i, name.Text))
	}
	return keys, nil
}

func grant(r statement.Request, c catalog.Catalog, s *ast.Grant) (statement.Completion, error) {
	on, entry, err := securable(c, s.On)
	if err != nil {
		return statement.None, err
	}
	access := c.Access(on.ID)
	list := &grantList{s, slices.Clone(access.Grants), c.Holds(schema.Control, on) || c.IsMember(catalog.SecurityRole)}
	grantor := r.Catalog().Actor.ID
	if s.Grantor.Text != "" {
		if grantor, err = namedGrantor(c, s.Grantor, on, list.controls); err != nil {
			return statement.None, err
		}
	}
	for _, privilege := range s.Privileges {
		columns, err := columnKeys(c, on, entry, privilege)
		if err != nil {
			return statement.None, err
		}
		for _, column := range columns {
			if !list.controls && (s.Verb == ast.DenyIt || !c.MayGrant(privilege.Permission, on, column)) {
				return statement.None, catalog.Refusal(schema.Control, on).At(privilege.Offset()).Hint("To pass a permission on, one needs it WITH GRANT OPTION.")
			}
			if err := list.changeAll(c, schema.Grant{Permission: privilege.Permission, Grantor: grantor, Column: column}); err != nil {
				return statement.None, err
			}
		}
	}
	for _, privilege := range s.Privileges {
		for _, to := range s.To {
			statement.Audit(r, statement.Command(s.Verb), fmt.Sprintf("%s on %s::%s to %s", privilege.Permission, on.Class, on.Name, to.Text))
		}
	}
	return statement.Done(statement.Command(s.Verb)), r.Txn().Apply(PutAccess(on.ID, schema.Access{Owner: access.Owner, Grants: list.grants}))
}

// namedGrantor finds the principal after AS. Database projects name the owner there in every grant.
func namedGrantor(c catalog.Catalog, name ast.Ident, on catalog.Securable, controls bool) (schema.ID, error) {
	if !controls {
		return 0, catalog.Refusal(schema.Control, on).At(name.Offset())
	}
	p, err := principal(c, name, "")
	if err != nil {
		return 0, err
	}
	if p.ID != schema.DBO && p.ID != c.OwnerOf(on) {
		return 0, sqlerr.Unsupported("AS with a grantor other than the owner or dbo").At(name.Offset()).Hint("Use EXECUTE AS.")
	}
	return p.ID, nil
}

// A grantList is the grants on one thing while a statement changes them.
type grantList struct {
	*ast.Grant
	grants []schema.Grant
	// controls says that the user may change any of them, and not just those that it made.
	controls bool
}

func (l *grantList) changeAll(c catalog.Catalog, g schema.Grant) error {
	for _, name := range l.To {
		to, err := principal(c, name, "")
		if err != nil {
			return err
		}
		if catalog.IsFixed(to) && to != catalog.Public {
			return sqlerr.New(sqlerr.InvalidGrant, "%q is built in, and its permissions cannot change", to.Name).At(name.Offset())
		}
		g.Grantee = to.ID
		if err := l.change(g); err != nil {
			return err.At(name.Offset())
		}
	}
	return nil
}

// change replaces a grantee's grant or denial of a permission. One on a whole table replaces those on its columns too.
func (l *grantList) change(g schema.Grant) *sqlerr.Error {
	replaced := func(old schema.Grant) bool {
		same := old.Grantee == g.Grantee && old.Permission == g.Permission && (old.Column == g.Column || g.Column == schema.ColumnKey{})
		return same && (l.controls || old.Grantor == g.Grantor && !old.Deny)
	}
	var removed []schema.Grant
	l.grants = slices.DeleteFunc(l.grants, func(old schema.Grant) bool {
		if replaced(old) {
			removed = append(removed, old)
		}
		return replaced(old)
	})
	wasGrantable := slices.ContainsFunc(removed, func(old schema.Grant) bool { return old.Grantable })
	if l.Verb == ast.GrantIt {
		g.Grantable = l.GrantOption || slices.ContainsFunc(removed, func(old schema.Grant) bool { return old.Grantable && old.Column == g.Column })
		l.grants = append(l.grants, g)
		return nil
	}
	if wasGrantable && !l.Cascade {
		return sqlerr.New(sqlerr.DependentObjects, "%s was given WITH GRANT OPTION", g.Permission).Hint("Add CASCADE.")
	} else if wasGrantable {
		l.revokeFrom(g.Grantee, g.Permission)
	}
	if l.Verb == ast.DenyIt {
		g.Deny = true
		l.grants = append(l.grants, g)
	} else if l.GrantOption {
		for _, old := range removed {
			old.Grantable = false
			l.grants = append(l.grants, old)
		}
	}
	return nil
}

// revokeFrom removes the grants of a permission that came from a principal, however many hands they passed through.
func (l *grantList) revokeFrom(grantor schema.ID, p schema.Permission) {
	for {
		i := slices.IndexFunc(l.grants, func(g schema.Grant) bool { return g.Grantor == grantor && g.Permission == p && !g.Deny })
		if i < 0 {
			return
		}
		grantee := l.grants[i].Grantee
		l.grants = slices.Delete(l.grants, i, i+1)
		l.revokeFrom(grantee, p)
	}
}

// setOwner, as T-SQL spells it, drops the permissions on what changes hands, as the new owner did not give them.
func setOwner(r statement.Request, c catalog.Catalog, s *ast.SetOwner) (statement.Completion, error) {
	const command = "ALTER AUTHORIZATION"
	on, _, err := securable(c, s.On)
	switch {
	case err != nil:
		return statement.None, err
	case on.Class == ast.DatabaseClass || on.Class == ast.UserClass:
		return statement.None, sqlerr.Unsupported("changing the owner of a database or user").At(s.Offset())
	case !c.Holds(schema.Control, on):
		return statement.None, catalog.Refusal(schema.Control, on).At(s.Offset())
	}
	var owner schema.ID
	if s.Owner.Text != "" || s.ToSelf {
		owner, err = NewOwner(r, c, s.Owner)
	} else if on.Class == ast.ObjectClass { // a view could otherwise be made to read with that owner's rights
		err = c.Require(schema.Alter, catalog.Securable{Class: ast.SchemaClass, ID: on.Schema, Name: s.On.Name.Qualifier(1)})
	} else {
		err = sqlerr.New(sqlerr.Syntax, "SCHEMA OWNER is only for objects").At(s.Offset())
	}
	if err != nil {
		return statement.None, err
	}
	access := schema.Access{Owner: owner}
	if s.KeepsGrants {
		if owner == c.OwnerOf(on) {
			return statement.Done(command), nil
		}
		access.Grants = c.Access(on.ID).Grants
	}
	statement.Audit(r, command, fmt.Sprintf("%s::%s to %s", on.Class, on.Name, c.PrincipalName(owner)))
	return statement.Done(command), r.Txn().Apply(PutAccess(on.ID, access))
}
