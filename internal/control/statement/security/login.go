package security

import (
	"cmp"
	"strings"

	"mppd/internal/control/catalog"
	"mppd/internal/control/statement"
	"mppd/internal/control/statement/permit"
	"mppd/internal/control/txn"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/schema"
)

func init() {
	statement.Register(statement.Handler[*ast.DefineLogin]{
		Access:    statement.WritesServer,
		Authorize: permit.CheckedLater[*ast.DefineLogin],
		Run:       defineLogin,
	})
	statement.Register(statement.Handler[*ast.DropLogin]{
		Access:    statement.WritesServer,
		Authorize: permit.Administrator[*ast.DropLogin],
		Run:       dropLogin,
	})
}

func noLogin(name ast.Ident) *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedObject, "login %q does not exist", name.Text).At(name.Offset())
}

// lockLogin locks a name, and returns the login that has it, or nil.
func lockLogin(r statement.Request, name string) (*schema.Login, error) {
	if err := r.Lock(catalog.LoginKey(name), txn.Exclusive); err != nil {
		return nil, err
	}
	if entry := r.Txn().View().Entry(catalog.LoginKey(name)); entry != nil {
		return entry.Login, nil
	}
	return nil, nil
}

// changesOwnLogin reports whether a statement does only what any login may do.
func changesOwnLogin(r statement.Request, s *ast.DefineLogin) bool {
	entry := r.Txn().View().Entry(catalog.LoginKey(s.Name.Text))
	actor := r.Catalog().Actor
	isOwn := entry != nil && entry.Login.ID == actor.Session.ID && !actor.Impersonated
	if s.Dialect != nil {
		return isOwn
	}
	isPrompted := s.OfUser && !r.IsNested() && catalog.IsVerifier(*s.Password) // by psql's \password, which asks for no old one
	return isOwn && !s.Create && (s.OldPassword != nil || isPrompted) && s.NewName.Text == ""
}

// forLoginOfUser returns a statement that names a user as one that names the user's login.
func forLoginOfUser(r statement.Request, s *ast.DefineLogin) *ast.DefineLogin {
	user, renamed := r.Catalog().Principal(s.Name.Text), *s
	if user == nil {
		return s
	}
	for _, entry := range catalog.Logins(r.Txn().View()) {
		if entry.Login.ID == user.Login || entry.Login.Administrator && user == catalog.Owner {
			renamed.Name.Text = entry.Login.Name
		}
	}
	return &renamed
}

func defineLogin(r statement.Request, s *ast.DefineLogin) (statement.Completion, error) {
	if s.OfUser {
		s = forLoginOfUser(r, s)
	}
	if !r.Catalog().Actor.IsAdministrator() && !changesOwnLogin(r, s) {
		return statement.None, permit.OnlyAdministrator().At(s.Offset()).Hint("A login can change its own password by giving OLD_PASSWORD.")
	}
	command, login := statement.Command("ALTER LOGIN"), schema.Login{}
	switch old, err := lockLogin(r, s.Name.Text); {
	case err != nil:
		return statement.None, err
	case s.Create && old == nil:
		command, login.Object = "CREATE LOGIN", schema.Object{ID: r.Server().Store.NewID(), Name: s.Name.Text, Created: catalog.Now()}
	case s.Create:
		return statement.None, loginTaken(s.Name)
	case old == nil:
		return statement.None, noLogin(s.Name)
	case s.OldPassword != nil && !catalog.HasPassword(old, *s.OldPassword):
		statement.Audit(r, "wrong OLD_PASSWORD", old.Name)
		return statement.None, sqlerr.New(sqlerr.InvalidPassword, "the old password is wrong")
	case old.Administrator && (s.NewName.Text != "" || s.Disabled != nil):
		return statement.None, sqlerr.New(sqlerr.InsufficientPrivilege, "only the password of the administrator can be changed").At(s.Name.Offset())
	default:
		login = *old
	}
	if err := changeLogin(r, &login, s); err != nil {
		return statement.None, err
	}
	statement.Audit(r, command, login.Name)
	dropOld := catalog.Define(catalog.LoginKey(s.Name.Text), nil)
	return statement.Done(command), r.Txn().Apply(dropOld, catalog.Define(catalog.LoginKey(login.Name), &schema.Entry{Login: &login}))
}

func loginTaken(name ast.Ident) error {
	return sqlerr.New(sqlerr.DuplicateObject, "login %q already exists", name.Text).At(name.Offset())
}

func changeLogin(r statement.Request, login *schema.Login, s *ast.DefineLogin) error {
	login.Name, login.Modified = cmp.Or(s.NewName.Text, login.Name), catalog.Now()
	if other, err := lockLogin(r, login.Name); err != nil {
		return err
	} else if other != nil && other.ID != login.ID {
		return loginTaken(s.NewName)
	}
	if s.Disabled != nil {
		login.Disabled = *s.Disabled
	}
	if s.Dialect != nil {
		return setDialect(login, *s.Dialect)
	}
	if s.Password == nil {
		return nil
	}
	if catalog.IsVerifier(*s.Password) {
		return catalog.SetVerifier(login, *s.Password)
	}
	return catalog.SetPassword(login, *s.Password)
}

func setDialect(login *schema.Login, name ast.Ident) error {
	d, ok := dialect.Lookup(name.Text)
	switch {
	case name.Text == "":
		login.Dialect = nil
	case !ok:
		return sqlerr.New(sqlerr.InvalidParameter, "there is no dialect %q", name.Text).At(name.Offset()).
			Hint("The dialects are %s.", strings.Join(dialect.Names, ", "))
	default:
		login.Dialect = &d
	}
	return nil
}

// dropLogin leaves the login's users, which then cannot connect.
func dropLogin(r statement.Request, s *ast.DropLogin) (statement.Completion, error) {
	const command = "DROP LOGIN"
	switch login, err := lockLogin(r, s.Name.Text); {
	case err != nil:
		return statement.None, err
	case login == nil:
		return statement.Done(command), statement.SkipIf(r, noLogin(s.Name), sqlerr.UndefinedObject, s.IfExists)
	case login.Administrator:
		return statement.None, sqlerr.New(sqlerr.InsufficientPrivilege, "the administrator cannot be dropped").At(s.Name.Offset())
	}
	statement.Audit(r, command, s.Name.Text)
	return statement.Done(command), r.Txn().Apply(catalog.Define(catalog.LoginKey(s.Name.Text), nil))
}
