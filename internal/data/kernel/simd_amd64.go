package kernel

import (
	"github.com/klauspost/cpuid/v2"
	"golang.org/x/sys/cpu"
)

// instructionSets lists those that the processor has, the best first.
func instructionSets() (sets []instructionSet) {
	x86 := cpu.X86
	hasBMI := x86.HasBMI1 && x86.HasBMI2 && x86.HasPOPCNT
	if x86.HasAVX512F && x86.HasAVX512BW && x86.HasAVX512DQ && x86.HasAVX512VL && hasBMI {
		set, narrower := instructionSet{name: "AVX-512", routines: avx512Routines(), lanes: 8, smallWords: 16}, avx2Routines()
		set.unpackNarrow = narrower.unpackNarrow // these take eight narrow values at a time, which fit the shorter vectors
		copy(set.spread[:3], narrower.spread[:3])
		set.countRows, set.listFewRows = narrower.countRows, narrower.listFewRows
		set.keepRows, set.prefetchRows = narrower.keepRows, narrower.prefetchRows
		sets = append(sets, set)
	}
	if x86.HasAVX2 && hasBMI {
		const zen3 = 0x19
		set := instructionSet{name: "AVX2", routines: avx2Routines(), lanes: 4, smallWords: 4, overrun: 8}
		if cpuid.CPU.VendorID == cpuid.AMD && cpuid.CPU.Family < zen3 { // its PDEP is slower than a loop
			set.keepRows = nil
		}
		sets = append(sets, set)
	}
	return sets
}
