package kernel

import "golang.org/x/sys/cpu"

// instructionSets lists those that the processor has, the best first.
func instructionSets() []instructionSet {
	if !cpu.ARM64.HasASIMD {
		return nil
	}
	return []instructionSet{{name: "NEON", routines: neonRoutines(), lanes: 2}}
}
