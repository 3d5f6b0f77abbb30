package store

import (
	"encoding/binary"
	"errors"
	"slices"

	"mppd/internal/store/blob"
	"mppd/internal/store/vfs"
	"mppd/internal/store/wal"
)

const controlFile = "control"

// control is what start-up must find. A log that has lost its tail looks like
// one that ends there, so where it ends is kept in a file of its own.
//
// That file is overwritten in place, which a full disk allows, after each sync
// of the log. A commit does not wait for it to be synced too: it is exact after
// a stop or a kill, and after a power cut at worst a moment behind.
type control struct {
	checkpoint uint64 // the one to start from, or zero if there is none yet
	logged     int64  // the bytes of all the records since then
}

// encode gives the record twice, so that a torn write leaves one copy whole.
func (c control) encode() []byte {
	payload := binary.LittleEndian.AppendUint64(nil, c.checkpoint)
	payload = binary.LittleEndian.AppendUint64(payload, uint64(c.logged))
	return slices.Repeat(wal.AppendRecord(nil, payload), 2)
}

func readControl(folder vfs.FS) (c control, err error) {
	data, err := readFile(folder, controlFile)
	if err != nil {
		return c, err
	}
	for _, half := range [][]byte{data[:len(data)/2], data[len(data)/2:]} {
		if payload, err := wal.OnlyRecord(half); err == nil && len(payload) == 16 {
			return control{binary.LittleEndian.Uint64(payload), int64(binary.LittleEndian.Uint64(payload[8:]))}, nil
		}
	}
	return c, blob.Corrupt(controlFile, wal.ErrDamaged)
}

// writeControl needs logMu.
func (d *directory) writeControl() error {
	_, err := d.controlFile.WriteAt(d.control.encode(), 0)
	return err
}

// syncControl brings the control file up to date, durably. Only one goroutine may call it at a time.
func (d *directory) syncControl() (err error) {
	d.store.logMu.Lock()
	current := d.control
	if current != d.syncedControl {
		err = d.writeControl()
	}
	d.store.logMu.Unlock()
	if current == d.syncedControl {
		return nil
	}
	if err := errors.Join(err, d.controlFile.Sync()); err != nil {
		return err
	}
	d.syncedControl = current
	return nil
}
