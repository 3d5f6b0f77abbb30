package session

import "mppd/internal/sql/ast"

func init() {
	register(handler[*ast.Merge]{writesDatabase, func(r *request, s *ast.Merge) (string, error) {
		return r.modify("MERGE ", s)
	}, describeData[*ast.Merge]})
}
