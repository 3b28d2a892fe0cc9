// Package cli is what the train and fuzzy commands share: parsing the command line, reporting
// errors with the right exit status, and printing notes and scores.
package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/alecthomas/kong"
)

// Exit statuses.
const (
	success   = 0
	failure   = 1
	wrongCall = 2
)

// Console is where a command prints: results to Out, and progress and notes to Err.
type Console struct{ Out, Err io.Writer }

// Notes prints each note on a line of Err.
func (c *Console) Notes(notes ...string) {
	for _, note := range notes {
		fmt.Fprintln(c.Err, note)
	}
}

type usageError struct{ error }

// Usagef is an error in how the command was called, rather than in its work. Its status is 2.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Run parses the program's arguments into grammar, a pointer to a kong struct, and calls the Run
// method of the chosen command, which may take a *Console. It returns the exit status: 0, 1 for a
// failure, or 2 for a wrong call. With no arguments it prints the help, as a wrong call.
func Run(name, description string, grammar any, options ...kong.Option) int {
	console := &Console{Out: os.Stdout, Err: os.Stderr}
	args := os.Args[1:]
	options = append([]kong.Option{
		kong.Name(name), kong.Description(description), kong.Bind(console),
		kong.NamedMapper("values", kong.MapperFunc(decodeValues)),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 100}),
	}, append(versionOptions(name), options...)...)
	if len(args) == 0 {
		args = []string{"--help"}
		options = append(options, kong.Writers(console.Err, console.Err), kong.Exit(func(int) { os.Exit(wrongCall) }))
	}
	context, err := kong.Must(grammar, options...).Parse(args)
	if err == nil {
		err = checkRepeats(context)
	}
	if err != nil {
		if parsing := new(kong.ParseError); errors.As(err, &parsing) {
			context = parsing.Context
		}
		err = usageError{err}
	} else if err = context.Run(); err == nil {
		return success
	}
	fmt.Fprintf(console.Err, "%s: %s\n", name, strings.TrimSpace(err.Error()))
	if !errors.As(err, new(usageError)) {
		return failure
	}
	if context != nil && context.Selected() != nil {
		name += " " + context.Selected().Name
	}
	fmt.Fprintf(console.Err, "Run '%s --help' for examples.\n", name)
	return wrongCall
}

// checkRepeats refuses a flag of one value that is given twice, since kong would keep only the last.
func checkRepeats(context *kong.Context) error {
	given := map[*kong.Flag]bool{}
	for _, step := range context.Path {
		flag := step.Flag
		if flag == nil || flag.IsCumulative() || flag.IsBool() {
			continue
		}
		if given[flag] {
			return fmt.Errorf("--%s is given twice, and takes one value: keep the one that you mean", flag.Name)
		}
		given[flag] = true
	}
	return nil
}
