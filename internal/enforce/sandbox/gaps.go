package sandbox

import "github.com/skillvisa/skillvisa/internal/enforce/sandbox/stage"

// Gap is something that a run could do although it was not granted. Policies depend on the names.
type Gap struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

func unconfinedGaps() []Gap {
	return []Gap{
		{"unconfined", "this is not a sandbox: the program can read, write, connect to and start whatever you can"},
		{"descendants", "a descendant that detaches itself can outlive the run, a time-out and cancellation"},
	}
}

// gapsOf derives the gaps from the plan that the stages applied, and from the version of Landlock that they reported.
func gapsOf(plan *stage.Plan, abi int, writesProject bool) []Gap {
	basic, programList := !plan.Namespaces, !plan.OneProgram && !plan.AnyProgram
	gaps := []Gap{}
	add := func(open bool, name, text string) {
		if open {
			gaps = append(gaps, Gap{name, text})
		}
	}
	add(basic, "metadata",
		"files outside the scopes cannot be opened, but their existence, sizes, times and link targets can be learnt")
	add(basic && !plan.FreezeAttributes, "attributes",
		"the mode, times and extended attributes of any file that you own can be changed")
	add(basic && writesProject, "protected-paths",
		"all of the project is writable, including .git, .skillvisa, harness settings, skills and programs in it")
	add(!basic && writesProject, "nested-paths",
		"new skills, harness settings and repositories can be made in subfolders; they are named when the run ends")
	add(basic && programList, "loader",
		"the list of programs can be sidestepped through the system loader; what it runs has the same file and network limits")
	add(!basic && programList, "library-programs",
		"programs kept in library folders can be run through the system loader, with the same file and network limits")
	add(basic && abi < stage.ABISignals, "signals",
		"your other processes can be signalled, and a script that kills its supervisor can outlive the run")
	return gaps
}
