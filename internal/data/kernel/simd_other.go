//go:build !amd64 && !arm64

package kernel

func instructionSets() []instructionSet { return nil }
