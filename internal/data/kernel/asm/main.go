// Command asm generates the SIMD routines of package kernel, for AVX-512, AVX2 and NEON.
//
// Most routines are described once, in terms of a machine, which each instruction set implements. Those
// that need what only some have, such as a gather, lie with those sets. A set that lacks a routine
// leaves the work to the plain version. Each routine takes a positive count of 64-row blocks.
package main

import (
	"log"
	"os"
)

func main() {
	files, err := generate()
	if err != nil {
		log.Fatal(err)
	}
	for name, text := range files {
		if err := os.WriteFile(name, text, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// generate returns the text of each file, by name.
func generate() (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, m := range []machine{newAVX512(), newAVX2(), newNEON()} {
		filters(m)
		conversions(m)
		arithmetic(m)
		m.ownRoutines()
		a := m.file()
		declarations, err := a.declarations()
		if err != nil {
			return nil, err
		}
		files[a.name+"_"+a.architecture+".go"], files[a.name+"_"+a.architecture+".s"] = declarations, a.assembly()
	}
	return files, nil
}
