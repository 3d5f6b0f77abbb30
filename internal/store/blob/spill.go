package blob

// Free returns the bytes that are left on the disk of the spill files.
func (f *Folder) Free() int64 { return f.fs.Space().Free }
