package session

import (
	"slices"

	"mppd/internal/control/catalog"
	"mppd/internal/control/statement"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/schema"
	"mppd/internal/store/manifest"
)

// identity is who a session acts as.
type identity struct {
	login *schema.Login
	// borrowed is the users of EXECUTE AS, the current one last. REVERT may not go below floor of them.
	borrowed []schema.ID
	floor    int

	// actor is as of a version of the catalog, which is zero if it must be found again.
	actor   *catalog.Actor
	version manifest.CatalogVersion
	// roles has the names of those that the actor is in, once they have been asked for.
	roles []string
}

func init() {
	register(statement.ReadsDatabase, executeAs)
	register(statement.UsesSession, func(r *request, s *ast.Revert) (statement.Completion, error) {
		i := &r.identity
		if s.All {
			i.revertTo(i.floor)
			return statement.Done("RESET"), nil
		}
		if len(i.borrowed) == i.floor && i.floor > 0 {
			return statement.None, sqlerr.New(sqlerr.InsufficientPrivilege, "this EXECUTE AS cannot be reverted here")
		}
		i.revertTo(max(len(i.borrowed)-1, 0))
		return statement.Done("REVERT"), nil
	})
}

func executeAs(r *request, s *ast.ExecuteAs) (statement.Completion, error) {
	const deepest = 32
	c, i := r.Catalog(), &r.identity
	user := c.Principal(s.User.Text)
	switch {
	case user == nil || user.IsRole || !c.Holds(schema.Impersonate, catalog.PrincipalSecurable(user)):
		return statement.None, sqlerr.New(sqlerr.InsufficientPrivilege, "user %q does not exist, or may not be impersonated", s.User.Text).At(s.User.Offset())
	case len(i.borrowed) == deepest:
		return statement.None, sqlerr.New(sqlerr.TooComplex, "EXECUTE AS is nested more than %d deep", deepest)
	}
	statement.Audit(r, "EXECUTE AS", user.Name)
	i.borrowed, i.version = append(i.borrowed, user.ID), manifest.CatalogVersion{}
	if s.NoRevert {
		i.floor = len(i.borrowed)
	}
	return statement.Done("EXECUTE AS"), nil
}

func (i *identity) revertTo(depth int) {
	if depth < len(i.borrowed) {
		i.borrowed, i.version = i.borrowed[:depth], manifest.CatalogVersion{}
	}
}

func (i *identity) isAdministrator() bool { return i.login.Administrator && len(i.borrowed) == 0 }

// ownLogin returns the name of the session's login, unless it acts as someone else.
func (i *identity) ownLogin() string {
	if len(i.borrowed) > 0 {
		return ""
	}
	return i.login.Name
}

// confine confines EXECUTE AS and REVERT to a procedure or dynamic SQL, until leave is called.
func (i *identity) confine() (leave func()) {
	depth, floor := len(i.borrowed), i.floor
	i.floor = depth
	return func() {
		i.floor = floor
		i.revertTo(depth)
	}
}

// nobody is the user of a session whose own user or login has been dropped.
var nobody = &schema.Principal{}

// loginName returns the login that the session acts as.
func (i *identity) loginName(view *manifest.Snapshot) string {
	if len(i.borrowed) == 0 || i.actor.ID == schema.DBO {
		return i.login.Name
	}
	if login := catalog.LoginByID(view, i.actor.Login); login != nil {
		return login.Name
	}
	return i.actor.Name
}

// refresh finds the actor in the snapshot that says who may do what. It does nothing while the catalog stays the same.
func (i *identity) refresh(authority *manifest.Snapshot, database *schema.Database) {
	if authority.CatalogVersion() == i.version {
		return
	}
	c := catalog.Catalog{Snapshot: authority, Of: database}
	var user *schema.Principal
	switch {
	case !i.login.Administrator && catalog.LoginByID(authority, i.login.ID) == nil:
	case len(i.borrowed) > 0:
		user = c.PrincipalByID(i.borrowed[len(i.borrowed)-1])
	default:
		user = c.UserOf(i.login)
	}
	i.actor = &catalog.Actor{Principal: nobody, Session: i.login, Impersonated: len(i.borrowed) > 0}
	if user != nil {
		i.actor.Principal, i.actor.Identities = user, c.Identities(user)
	}
	i.version, i.roles = authority.CatalogVersion(), nil
}

func (i *identity) roleNames(c catalog.Catalog) []string {
	if i.roles == nil {
		i.roles = []string{}
		for p := range c.Principals() {
			if i.actor.Identities[p.ID] {
				i.roles = append(i.roles, p.Name)
			}
		}
	}
	return i.roles
}

// searchPath puts the user's default schema first, unless the session has set a path of its own.
func (i *identity) searchPath(path []string) []string {
	if i.actor.DefaultSchema == "" || i.actor.Principal == catalog.Owner || !slices.Equal(path, catalog.SearchPath) {
		return path
	}
	return append([]string{i.actor.DefaultSchema}, path...)
}
