package pgcatalog

import (
	"slices"
	"sync"

	"mppd/internal/control/catalog"
	"mppd/internal/data/collate"
	"mppd/internal/data/kernel"
	"mppd/internal/sql/ddl"
	"mppd/internal/sql/schema"
)

// OIDs that PostgreSQL fixes, and some that it leaves free.
const (
	pgCatalogOID, informationSchemaOID, temporaryOID = 11, schema.InformationSchemaOID, 13001
	ownerOID                                         = 10 // the first login, which owns everything
	heapOID, btreeOID, columnstoreOID                = 2, 403, 9000
	defaultCollationOID                              = 100
	pgClassOID, pgConstraintOID                      = 1259, 2606
	pgAttrdefOID, pgNamespaceOID, pgDatabaseOID      = 2604, 2615, 1262
	firstViewOID                                     = 12000 // the relations below it are tables
	firstIndexOID                                    = 1 << 30
)

// The values of relkind.
const (
	tableKind, viewKind, indexKind = 'r', 'v', 'i'
	materializedKind, sequenceKind = 'm', 'S'
)

type model struct {
	key    modelKey
	loaded sync.Once

	namespaces  []namespace
	relations   []*relation
	constraints []*constraint
	roles       []role
	byOID       map[uint32]*relation
	keysByOID   map[uint32]*constraint
	// byName has the relations with each folded name, in any schema.
	byName   map[string][]*relation
	contents map[*view]*contents
}

type namespace struct {
	oid  uint32
	name string
}

type role namespace

// A relation is a table, a view, an index or a sequence.
type relation struct {
	oid  uint32
	name string
	in   namespace
	kind byte
	// table is the relation's own, or that of an index. It is nil for a user's view or a sequence.
	table    *schema.Table
	view     *schema.View
	sequence *schema.Sequence
	columns  func() []schema.Column

	// Of a table.
	indexes []*relation
	related bool // by a foreign key, in either direction

	// Of an index.
	on         *relation
	index      schema.Index
	constraint *constraint
}

func (r *relation) isUsers() bool { return r.table == nil || !r.table.System }

// object returns what holds the permissions and properties of the relation.
func (r *relation) object() schema.Object {
	switch {
	case r.view != nil:
		return r.view.Object
	case r.sequence == nil:
		return r.table.Object
	case r.sequence.Of != nil:
		return r.sequence.Of.Object
	}
	return r.sequence.Object
}

func (r *relation) isStored() bool { return r.kind == tableKind && r.isUsers() }

type constraint struct {
	schema.Constraint
	on *relation
	// index is the key's own, or for a foreign key that of the key that it references, if there is one.
	index      *relation
	references *relation
	check      *schema.Check
}

// load arranges a catalog. It keeps nothing that depends on the session's settings.
func (m *model) load(c catalog.Catalog) {
	m.byOID, m.keysByOID, m.byName = map[uint32]*relation{}, map[uint32]*constraint{}, map[string][]*relation{}
	m.contents = map[*view]*contents{}
	m.namespaces = []namespace{{pgCatalogOID, "pg_catalog"}, {informationSchemaOID, "information_schema"}}
	for _, entry := range c.Schemas() {
		m.namespaces = append(m.namespaces, namespace{entry.Schema.ID.OID(), entry.Schema.Name})
	}
	if m.key.session != 0 {
		m.namespaces = append(m.namespaces, namespace{temporaryOID, schema.Temporary})
	}
	m.loadRoles(c)
	named := map[string]namespace{}
	for _, n := range m.namespaces {
		named[n.name] = n
	}
	for _, v := range views {
		m.contents[v] = new(contents)
		m.addTable(v.table, named[v.table.Schema])
	}
	for _, entry := range c.Temporaries() {
		m.addEntry(c, entry, named[schema.Temporary])
	}
	for _, entry := range c.Relations() {
		m.addEntry(c, entry, named[entry.Relation().Schema])
	}
	tables := slices.DeleteFunc(slices.Clone(m.relations), func(r *relation) bool { return !r.isStored() })
	for _, r := range tables {
		m.addIndexes(r)
		m.addChecks(r)
	}
	for _, r := range tables {
		m.addForeignKeys(r)
	}
}

// loadRoles lists logins, and the users and roles of the database that have other names.
func (m *model) loadRoles(c catalog.Catalog) {
	for _, entry := range catalog.Logins(c.Snapshot) {
		if login := entry.Login; login.Administrator {
			m.roles = append(m.roles, role{ownerOID, login.Name})
		} else if c.SeesLogin(login) {
			m.roles = append(m.roles, role{login.ID.OID(), login.Name})
		}
	}
	for p := range c.Principals() {
		listed := slices.ContainsFunc(m.roles, func(r role) bool { return collate.SameName(r.name, p.Name) })
		if !listed && !catalog.IsFixed(p) && c.SeesPrincipal(p) {
			m.roles = append(m.roles, role{p.ID.OID(), p.Name})
		}
	}
}

func (m *model) add(r *relation) {
	folded := collate.FoldName(r.name)
	m.relations, m.byOID[r.oid], m.byName[folded] = append(m.relations, r), r, append(m.byName[folded], r)
}

func (m *model) addEntry(c catalog.Catalog, entry *schema.Entry, in namespace) {
	switch {
	case entry.Table != nil:
		m.addTable(entry.Table, in)
		m.addSequence(entry.Table.IdentitySequence(), in)
	case entry.View != nil:
		m.addView(c, entry.View, in)
	default:
		m.addSequence(entry.Sequence, in)
	}
}

func (m *model) addChecks(r *relation) {
	for _, check := range r.table.Checks {
		shown := schema.Constraint{ID: check.ID, Name: check.Name, Kind: schema.CheckConstraint, Columns: check.Columns(), Enforced: true}
		m.addConstraint(&constraint{Constraint: shown, on: r, check: &check})
	}
}

func (m *model) addTable(t *schema.Table, in namespace) {
	r := &relation{oid: t.ID.OID(), name: t.Name, in: in, kind: tableKind, table: t}
	if t.System && r.oid >= firstViewOID {
		r.kind = viewKind
	}
	shown := t.Columns
	for shown[len(shown)-1].Hidden {
		shown = shown[:len(shown)-1]
	}
	r.columns = func() []schema.Column { return shown }
	m.add(r)
}

func (m *model) addView(c catalog.Catalog, v *schema.View, in namespace) {
	shown, kind := v, byte(viewKind)
	if v.Materialized != nil {
		kind = materializedKind
	}
	if !c.SeesDefinition(v.Object) {
		shown = &schema.View{Object: v.Object}
	}
	m.add(&relation{oid: v.ID.OID(), name: v.Name, in: in, kind: kind, view: shown, columns: sync.OnceValue(func() []schema.Column {
		columns, _ := ddl.ViewColumns(c, v) // one whose tables are gone has none
		return columns
	})})
}

// addIndexes lists the B-trees of a table. Clients find keys through indexes, so a key that is not enforced gets one too.
func (m *model) addIndexes(r *relation) {
	for _, x := range r.table.AllIndexes() {
		if x.Kind == schema.Clustered || x.Kind == schema.Nonclustered {
			m.addIndex(r, x)
		}
	}
	for _, c := range r.table.Constraints {
		if c.Kind == schema.ForeignKey {
			continue
		}
		i := slices.IndexFunc(r.indexes, func(x *relation) bool { return c.Enforced && x.name == c.Name })
		if i < 0 {
			x := schema.Index{Number: -int(c.ID), Name: c.Name, Kind: schema.Nonclustered, Unique: true, NullsDistinct: true}
			for _, column := range c.Columns {
				x.Keys = append(x.Keys, schema.IndexKey{Column: column})
			}
			i = len(r.indexes)
			m.addIndex(r, x)
		}
		r.indexes[i].constraint = m.addConstraint(&constraint{Constraint: c, on: r, index: r.indexes[i]})
	}
}

// addIndex makes up an OID, since an index has only a number within its table.
func (m *model) addIndex(on *relation, x schema.Index) {
	oid := firstIndexOID + uint32(kernel.Mix(kernel.Mix(uint64(on.oid))+uint64(x.Number))%firstIndexOID)
	for m.byOID[oid] != nil {
		oid++
	}
	r := &relation{oid: oid, name: x.Name, in: on.in, kind: indexKind, table: on.table, on: on, index: x}
	r.columns = func() (columns []schema.Column) {
		for _, key := range x.Keys {
			c := on.table.Column(key.Column)
			columns = append(columns, schema.Column{Name: c.Name, Type: c.Type})
		}
		return columns
	}
	on.indexes = append(on.indexes, r)
	m.add(r)
}

func (m *model) addConstraint(c *constraint) *constraint {
	m.constraints, m.keysByOID[c.ID.OID()] = append(m.constraints, c), c
	return c
}

func (m *model) addForeignKeys(r *relation) {
	sorted := func(ids []schema.ColumnID) []schema.ColumnID { return slices.Sorted(slices.Values(ids)) }
	for _, c := range r.table.Constraints {
		target := m.byOID[c.References.OID()]
		if c.Kind != schema.ForeignKey || target == nil ||
			slices.ContainsFunc(c.Referenced, func(id schema.ColumnID) bool { return target.table.Position(id) < 0 }) {
			continue
		}
		key := m.addConstraint(&constraint{Constraint: c, on: r, references: target})
		r.related, target.related = true, true
		for _, x := range target.indexes {
			if key.index == nil && x.index.Unique && slices.Equal(sorted(x.index.Columns()), sorted(c.Referenced)) {
				key.index = x
			}
		}
	}
}

// oidOf is zero for no relation.
func oidOf(r *relation) uint32 {
	if r == nil {
		return 0
	}
	return r.oid
}
