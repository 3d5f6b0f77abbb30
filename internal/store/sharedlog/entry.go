package sharedlog

import (
	"context"
	"encoding/binary"
	"fmt"
	"strconv"

	"mppd/internal/data/sqlerr"
	"mppd/internal/store/object"
	"mppd/internal/store/wal"
)

const (
	logFolder        = "log/"
	checkpointFolder = "checkpoints/"
	yieldFolder      = "yield/"
)

func key(folder string, number uint64) string { return fmt.Sprintf("%s%020d", folder, number) }

// An entry is an object of the log, or a checkpoint. It is stored as one record of package wal.
type entry struct {
	// epoch counts the writers that the log has had.
	epoch uint64
	// writer is random, so that two newcomers' entries differ.
	writer uint64
	// follows is the number of the last entry before it that counts.
	follows uint64
	record  []byte
}

const headerSize = 24

// fenceSize tells a fence, which has no record, in a listing.
var fenceSize = int64(len(entry{}.encode()))

func (e entry) encode() []byte {
	payload := make([]byte, 0, headerSize+len(e.record))
	for _, field := range []uint64{e.epoch, e.writer, e.follows} {
		payload = binary.LittleEndian.AppendUint64(payload, field)
	}
	return wal.AppendRecord(nil, append(payload, e.record...))
}

func read(ctx context.Context, bucket *object.Bucket, folder string, number uint64, size int64) (entry, error) {
	data, err := bucket.Read(ctx, key(folder, number), size)
	if err != nil {
		return entry{}, err
	}
	payload, err := wal.OnlyRecord(data)
	if err != nil || len(payload) < headerSize {
		return entry{}, damaged(bucket, key(folder, number))
	}
	field := func(i int) uint64 { return binary.LittleEndian.Uint64(payload[8*i:]) }
	return entry{field(0), field(1), field(2), payload[headerSize:]}, nil
}

func damaged(bucket *object.Bucket, key string) error {
	return sqlerr.New(sqlerr.DataCorrupted, "%s in the storage %s is missing or damaged", key, bucket.Name)
}

// list returns the sizes of a folder's objects, by number.
func list(ctx context.Context, bucket *object.Bucket, folder string) (map[uint64]int64, error) {
	entries, err := bucket.List(ctx, folder)
	sizes := map[uint64]int64{}
	for _, e := range entries {
		if number, err := strconv.ParseUint(e.Name, 10, 64); err == nil && key("", number) == e.Name {
			sizes[number] = e.Size
		}
	}
	return sizes, err
}

func highest(sizes map[uint64]int64) (number uint64) {
	for n := range sizes {
		number = max(number, n)
	}
	return number
}
