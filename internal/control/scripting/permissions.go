package scripting

import "mppd/internal/sql/schema"

// Permissions adds the owner, and what has been granted and denied.
func (s *Script) Permissions() {
	access := s.catalog.Access(s.table.ID)
	if owner := s.catalog.PrincipalByID(access.Owner); access.Owner != 0 && owner != nil {
		s.Add("ALTER AUTHORIZATION ON OBJECT::%s TO %s", s.name, Quote(owner.Name))
	}
	// Those on the whole table come first, since they replace those on its columns.
	for _, onColumns := range []bool{false, true} {
		for _, g := range access.Grants {
			if onColumns == (g.Column.ID != 0) {
				s.grant(g)
			}
		}
	}
}

func (s *Script) grant(g schema.Grant) {
	verb, columns, option := "GRANT", "", ""
	grantee := s.catalog.PrincipalByID(g.Grantee)
	if grantee == nil || g.Column.ID != 0 && s.table.Position(g.Column.ID) < 0 {
		return
	}
	if g.Column.ID != 0 {
		columns = " " + Columns(s.table, []schema.ColumnID{g.Column.ID})
	}
	if g.Deny {
		verb = "DENY"
	} else if g.Grantable {
		option = " WITH GRANT OPTION"
	}
	s.Add("%s %s ON OBJECT::%s%s TO %s%s", verb, g.Permission, s.name, columns, Quote(grantee.Name), option)
}
