package catalog

import (
	"mppd/internal/sql/schema"
	"mppd/internal/store/manifest"
)

// PropertiesKey returns the key of the comments and extended properties of anything.
func PropertiesKey(id schema.ID) string { return idKey("properties", id) }

// Properties returns those of a database, a schema or a relation, and of its parts.
func (c Catalog) Properties(id schema.ID) []schema.Property {
	if entry := c.Snapshot.Entry(PropertiesKey(id)); entry != nil {
		return entry.Properties
	}
	return nil
}

// PutProperties returns the change that replaces them.
func PutProperties(id schema.ID, properties []schema.Property) manifest.Change {
	if len(properties) == 0 {
		return Define(PropertiesKey(id), nil)
	}
	return Define(PropertiesKey(id), &schema.Entry{Properties: properties})
}
