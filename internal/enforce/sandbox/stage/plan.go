// Package stage holds the two processes that stand between the launcher and a
// confined program. The supervisor builds the program's view of the machine and
// outlives it; the confiner restricts itself and then becomes the program.
//
// Both are this binary, started again under another name, and both run from this
// package's init. Keep its imports few: each one is initialised first, twice a launch.
package stage

// Right is a set of things that may be done with a file, or with all that is below a folder.
type Right uint8

// The rights. Every grant includes reading.
const (
	Read  Right = 0
	Write Right = 1 << iota
	// Load lets a file be mapped as code, as a shared library is.
	Load
	// Start lets a file be started as a program. It needs Load.
	Start
	// Device lets a device file be read and written.
	Device
)

// Grant gives rights on a path.
type Grant struct {
	Path   string
	Rights Right
}

// Sockets says how the program reaches the network.
type Sockets uint8

const (
	// NoSockets denies every socket.
	NoSockets Sockets = iota
	// Isolated gives TCP sockets in a network namespace, where only the launcher listens.
	Isolated
	// Brokered has the launcher answer each socket and connect call itself.
	Brokered
	// Direct gives IP sockets on the machine's own network.
	Direct
)

// Plan is all that the stages need to know. It travels by socket, since arguments are public.
type Plan struct {
	// Namespaces is true at the full level.
	Namespaces bool
	// Grants have real paths and are sorted, so that parents come first.
	Grants []Grant
	// Links are the symbolic links on the way to the grants, and Files the generated files, of the new root.
	Links, Files map[string]string
	// Aliases are further links, each made only if nothing is in its way.
	Aliases map[string]string
	// Temp is the folder to show as /tmp. Without one, /tmp is in memory.
	Temp string
	// Project is the writable folder in which Placeholders are made, if there is one.
	Project string
	// Guards are read-only. Pins, on the way to them, stay writable but cannot be renamed or removed.
	Guards, Pins []string
	// Placeholders are made as empty folders if they are missing, parents first, and removed afterwards.
	Placeholders []string

	Sockets Sockets
	// Ports are listened on for the launcher when Sockets is Isolated.
	Ports []uint16

	// OneProgram denies every start after the first, and AnyProgram allows one from memory too.
	OneProgram, AnyProgram bool
	// FreezeAttributes denies changing the mode, owner, times and extended attributes of any file.
	FreezeAttributes bool
	// MaxABI, if set, imitates a kernel whose Landlock is no newer.
	MaxABI int

	// Argv and Env are bytes because they need not be UTF-8.
	Argv, Env [][]byte
	Dir       string
}

// ScopeRights are what the program's own folders allow beyond reading and writing.
func (p *Plan) ScopeRights() Right {
	if p.AnyProgram {
		return Load | Start
	}
	return Read
}

// Report is a stage's answer.
type Report struct {
	Error string
	// AtPath is true if the error concerns one of the plan's paths, and so may be no fault of the machine.
	AtPath bool
	// ABI is the version of Landlock that the confiner applied.
	ABI int
	// Status is the program's wait status, in the supervisor's last report.
	Status uint32
	// LeftBehind is true in that report if some of its descendants were still running.
	LeftBehind bool
}

// Landlock versions that added something on which a limit depends.
const (
	abiRefer    = 2
	abiTruncate = 3
	abiIoctl    = 5
	// ABISignals is the first that keeps signals inside the sandbox.
	ABISignals     = 6
	abiUnixSockets = 9
)
