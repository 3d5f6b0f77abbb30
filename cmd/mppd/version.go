package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"mppd/internal/data/kernel"
	"mppd/internal/store"
)

// version is set by the Makefile. A plain go build leaves it to Go's own record.
var version string

func init() {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		version = info.Main.Version
	}
}

func versionLine() string {
	return fmt.Sprintf("mppd %s (data format %d, %s, %s/%s, SIMD: %s)\n",
		version, store.FormatVersion, runtime.Version(), runtime.GOOS, runtime.GOARCH, kernel.InstructionSet())
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version, and the newest data format that it opens",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprint(cmd.OutOrStdout(), versionLine())
			return err
		},
	}
}
