package schema

// PostgreSQL's clients know objects by OIDs, which have 32 bits and start at 16,384 for those that users make.
const (
	firstUserOID = 16384
	// InformationSchemaOID is that of the schema, and below those of its views.
	InformationSchemaOID = 13000
	// The relations of pg_catalog have fixed OIDs, and IDs that much above this.
	catalogIDs ID = 1 << 62
)

// CatalogID returns the ID of the object of pg_catalog or information_schema that has an OID.
func CatalogID(oid uint32) ID { return catalogIDs + ID(oid) }

// IsCatalog reports whether id came from CatalogID.
func (id ID) IsCatalog() bool { return id >= catalogIDs }

// IsInPGCatalog reports whether id is that of a relation of pg_catalog. Those of information_schema have higher OIDs.
func (id ID) IsInPGCatalog() bool { return id.IsCatalog() && id.OID() < InformationSchemaOID }

// OID returns the number that PostgreSQL's clients know an object by.
func (id ID) OID() uint32 {
	if id.IsCatalog() {
		return uint32(id)
	}
	return uint32(id + firstUserOID)
}
