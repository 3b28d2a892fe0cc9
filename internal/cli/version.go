package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/alecthomas/kong"
)

// release is set by make dist, through the linker.
var release string

// versionOptions give a command the flag --version.
func versionOptions(name string) []kong.Option {
	flag := new(struct {
		Version kong.VersionFlag `help:"Print the version."`
	})
	return []kong.Option{kong.Embed(flag), kong.Vars{"version": name + " " + version()}}
}

// version is the release, or else the tag or the commit that Go recorded in the binary, and how it was built.
func version() string {
	recorded, build := "", fmt.Sprintf("%s, %s/%s", runtime.Version(), runtime.GOOS, runtime.GOARCH)
	if info, ok := debug.ReadBuildInfo(); ok {
		recorded = info.Main.Version
		for _, setting := range info.Settings {
			if setting.Key == "-tags" && setting.Value != "" {
				build += ", with " + setting.Value
			}
		}
	}
	return fmt.Sprintf("%s (%s)", cmp.Or(release, recorded, "(devel)"), build)
}
