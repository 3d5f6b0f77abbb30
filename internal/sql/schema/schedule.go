package schema

import "time"

// Schedule makes a restore point of its database, or a backup of the warehouse, at fixed times.
type Schedule struct {
	Object
	// Backup is nil for a schedule of restore points.
	Backup *BackupTarget `json:",omitempty"`
	// It runs at First, and after each Every from then. What it makes goes once it is older than Keep.
	First       time.Time
	Every, Keep time.Duration
	Disabled    bool `json:",omitempty"`
}

// BackupTarget is a folder, within a data source if one is named.
type BackupTarget struct {
	Location   string
	DataSource string `json:",omitempty"`
	// SourceID tells the data source that the administrator chose from one that has since taken its name.
	SourceID ID `json:",omitempty"`
}
