package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/base/jsonutil"
	"github.com/skillvisa/skillvisa/internal/base/safefs/atomicfile"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/evaluate/config"
	"github.com/skillvisa/skillvisa/internal/output/report/format"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
)

// target is one format and the file that it goes to; "" is standard output.
type target struct{ format, file string }

// targets pairs each --format with the --output in the same position. The first of the command's formats is its default.
func (a *app) targets(formats ...string) ([]target, error) {
	targets := make([]target, max(len(a.formats), len(a.outputs), 1))
	for i := range targets {
		t := target{format: formats[0]}
		if i < len(a.outputs) && a.outputs[i] != "-" {
			t.file = a.outputs[i]
		}
		implied := format.ForFile(t.file)
		if i < len(a.formats) {
			t.format = a.formats[i]
		} else if slices.Contains(formats, implied) {
			t.format = implied
		}
		switch {
		case !slices.Contains(formats, t.format):
			return nil, fmt.Errorf("%q is not a format of this command; choose one of %s", t.format, strings.Join(formats, ", "))
		case len(a.formats) < len(a.outputs) && slices.Contains(formats, implied) && implied != t.format && implied != "json":
			return nil, fmt.Errorf("--format %s would go to %s, as they pair by position; give each --output its own --format", t.format, t.file)
		case slices.ContainsFunc(targets[:i], func(other target) bool { return filepath.Clean(other.file) == filepath.Clean(t.file) }):
			return nil, errors.New("two formats would go to the same place; give each --format its own --output (- is standard output)")
		}
		targets[i] = t
	}
	return targets, nil
}

// checkOutputs refuses to replace a file that an argument or another flag names, such as a private key.
func (a *app) checkOutputs(cmd *cobra.Command, args []string) error {
	named := slices.Clone(args)
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if list, repeats := flag.Value.(pflag.SliceValue); !repeats {
			named = append(named, flag.Value.String())
		} else if !slices.Contains([]string{"output", "format", "since"}, flag.Name) {
			// A report may replace the one that it is compared with.
			named = append(named, list.GetSlice()...)
		}
	})
	for _, dir := range a.options.Configs {
		named = append(named, filepath.Join(dir, config.SettingsFile), filepath.Join(dir, config.ApprovalsFile))
	}
	return a.refuseToReplace(named)
}

func (a *app) refuseToReplace(inputs []string) error {
	for _, output := range a.outputs {
		written, err := os.Stat(output)
		if err == nil && written.Mode().IsRegular() && slices.ContainsFunc(inputs, func(input string) bool { return workdir.Same(input, output) }) {
			return fmt.Errorf("%s is both read and written; choose another --output", output)
		}
	}
	return nil
}

// write sends what produce writes to the target. A file is replaced only once it is whole.
func (a *app) write(t target, produce func(io.Writer) error) error {
	buffered := func(w io.Writer) error {
		buffer := bufio.NewWriterSize(w, 64<<10)
		if err := produce(buffer); err != nil {
			return err
		}
		return buffer.Flush()
	}
	switch {
	case t.file == "" && terminal.Is(a.stdout):
		return produce(a.stdout)
	case t.file == "" || t.file == "/dev/stdout":
		return buffered(a.stdout)
	}
	path, err := atomicfile.Follow(t.file, a.where.Project)
	if err != nil {
		return err
	}
	if info, err := os.Stat(t.file); err == nil && !info.Mode().IsRegular() {
		// A pipe or device such as /dev/null must be written to, not replaced.
		file, err := os.OpenFile(t.file, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(buffered(file), file.Close())
	}
	return atomicfile.Stream(path, 0o644, buffered)
}

// writeAll writes each target in its format, and goes on past a failure.
func (a *app) writeAll(targets []target, produce func(w io.Writer, format string) error) (err error) {
	for _, t := range targets {
		err = errors.Join(err, a.write(t, func(w io.Writer) error { return produce(w, t.format) }))
	}
	return err
}

// checkFormats refuses a wrong --format before a command changes anything.
func (a *app) checkFormats() error {
	_, err := a.targets("table", "json")
	return err
}

// show writes a result for people or as JSON, as the flags ask.
func (a *app) show(value any, forPeople func(*terminal.Printer)) error {
	targets, err := a.targets("table", "json")
	return cmp.Or(err, a.writeAll(targets, func(w io.Writer, format string) error {
		if format == "json" {
			return writeJSON(w, value)
		}
		p := a.printer(w)
		forPeople(p)
		return p.Err()
	}))
}

// deniedIf is the silent exit of a command whose result has already said why.
func deniedIf(denied bool) error {
	if denied {
		return exit(exitDenied, nil)
	}
	return nil
}

// writeJSON indents value. Given a pointer, it writes no null for an empty list.
func writeJSON(w io.Writer, value any) error {
	jsonutil.Fill(value)
	return encodeJSON(w, value, "  ")
}

// encodeJSON escapes what a terminal would act on. Without an indent it writes one line.
func encodeJSON(w io.Writer, value any, indent string) error {
	encoded, err := jsonutil.Encode(value, "", indent)
	if err == nil {
		_, err = w.Write(escape.JSON(encoded))
	}
	return err
}
