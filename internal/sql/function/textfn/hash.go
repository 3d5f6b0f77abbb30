package textfn

import (
	"crypto/md5"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash"
	"slices"
	"strings"

	"mppd/internal/data/collate"
	"mppd/internal/data/kernel"
	"mppd/internal/data/keys"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
)

const binaries function.Topic = "Hashes and binary data"

func init() {
	binaries.Define("HASHBYTES").
		Does("Hashes with MD5, SHA, SHA1, SHA2_256 or SHA2_512. An nvarchar is hashed as UTF-16, a varchar in its collation's code page.",
			"HASHBYTES('MD5', 'a')", `\x0cc175b9c0f1b6a831c399e269772661`).
		On("text, text", aBytes, hashBytes).On("text, binary", aBytes, hashBytes)
	binaries.Define("MD5").Does("Gives the MD5 hash in hexadecimal.", "MD5('a')", "0cc175b9c0f1b6a831c399e269772661").
		On("text", aText, md5Text).On("binary", aText, md5Text)
	for name, start := range map[string]func() hash.Hash{"SHA224": sha256.New224, "SHA256": sha256.New, "SHA384": sha512.New384, "SHA512": sha512.New} {
		kernel := func(c *function.Call) (*vector.Vector, error) {
			h := start()
			return c.Texts(func(w *vector.TextWriter, i int) { writeDigest(w, h, c.Args[0].Bytes(i)) })
		}
		binaries.Define(name).Does("Gives the "+name+" hash.", "LEN("+name+"(0x01)) * 8", name[3:]).
			On("binary", aBytes, kernel).On("text", aBytes, kernel)
	}
	binaries.Define("CHECKSUM").
		Does("Hashes values, or with * all columns, to an int, alike for those that compare equal. The numbers are not SQL Server's.",
			"CHECKSUM('Abc', 1) = CHECKSUM('abc ', 1)", "t").
		On("any...", anInt, checksum(false)).SeeingNulls().TakingStar()
	binaries.Define("BINARY_CHECKSUM").
		Does("Is CHECKSUM, but tells case and accents apart.", "BINARY_CHECKSUM('Abc') = BINARY_CHECKSUM('abc')", "f").
		On("any...", anInt, checksum(true)).SeeingNulls().TakingStar()
	binaries.Define("NEWID", "GEN_RANDOM_UUID").Does("Gives a random uniqueidentifier for each row.", "NEWID() = NEWID()", "f").
		Varies(function.Volatile).On("", function.Returns(types.UUID), newID)
}

// newHash returns nil for a name that is no algorithm's.
func newHash(name []byte) (hash.Hash, error) {
	switch strings.ToUpper(string(name)) {
	case "MD5":
		return md5.New(), nil
	case "SHA", "SHA1":
		return sha1.New(), nil
	case "SHA2_256":
		return sha256.New(), nil
	case "SHA2_512":
		return sha512.New(), nil
	case "MD2", "MD4":
		return nil, sqlerr.Unsupported("the hash %s", name)
	}
	return nil, nil
}

func writeDigest(w *vector.TextWriter, h hash.Hash, data []byte) {
	h.Reset()
	h.Write(data)
	w.End(h.Sum(w.Room(h.Size())))
}

func hashBytes(c *function.Call) (*vector.Vector, error) {
	in, hashes := asBytes(c, 1), function.Compiler(c, 0, newHash)
	return c.Texts(func(w *vector.TextWriter, i int) {
		if h, ok := hashes.At(i); ok && h != nil {
			writeDigest(w, h, in.Bytes(i))
			return
		}
		c.Null(i)
		w.Add(nil)
	})
}

func md5Text(c *function.Call) (*vector.Vector, error) {
	return c.Texts(func(w *vector.TextWriter, i int) {
		sum := md5.Sum(c.Args[0].Bytes(i))
		w.End(hex.AppendEncode(w.Room(2*md5.Size), sum[:]))
	})
}

func checksum(binary bool) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		ts := slices.Clone(c.Types)
		for i, t := range ts {
			if binary && t.IsText() {
				ts[i].Collation = collate.Binary
			}
		}
		hashes := keys.Hash(c.Arena, c.Args, ts)
		return c.Ints(func(i int) int64 { return int64(kernel.Mix(hashes[i])) >> 32 })
	}
}

func newID(c *function.Call) (*vector.Vector, error) {
	const size = 16
	random := vector.Make[byte](c.Arena, size*c.Len)
	if _, err := rand.Read(random); err != nil {
		return nil, err
	}
	return c.Texts(func(w *vector.TextWriter, i int) {
		id := random[size*i:][:size]
		id[9], id[6] = id[9]&0x0f|0x40, id[6]&0x3f|0x80 // version and variant, at their stored places
		w.Add(id)
	})
}
