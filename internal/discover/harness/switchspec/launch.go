package switchspec

// Launch is what a harness's command line and environment mean for its switches and for the hook.
type Launch struct {
	// Dir is the folder that it will work in, if not the present one.
	Dir string
	// Plugins are installed ones that it turns on, whatever the settings say.
	Plugins []string
	// Objections name what would get round the gate, each as a clause such as "--bare skips the hook".
	Objections []string
}

// Object adds an objection if it applies.
func (l *Launch) Object(applies bool, clause string) {
	if applies {
		l.Objections = append(l.Objections, clause)
	}
}
