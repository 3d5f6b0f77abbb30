package ast

// CreateRestorePoint is CREATE RESTORE POINT.
type CreateRestorePoint struct {
	Start
	Name Ident
}

// DropRestorePoint is DROP RESTORE POINT.
type DropRestorePoint struct {
	Start
	Name     Ident
	IfExists bool
}

// RestoreDatabase makes a new database from a restore point of another.
type RestoreDatabase struct {
	Start
	Name, From, Point Ident
}

// Backup copies the whole warehouse to a location, which lies within DataSource if that is given.
type Backup struct {
	Start
	Location   string
	DataSource Ident
}
