package facts

// Values of Manifest.Format for the subjects that are not skills.
const (
	FormatPlugin   = "plugin"
	FormatSettings = "settings"
)

// IsPlugin reports whether the document is about a whole plugin or extension.
func (s *Skill) IsPlugin() bool { return s.Manifest.Format == FormatPlugin }

// IsSettings reports whether the document is about a project's settings for a harness.
func (s *Skill) IsSettings() bool { return s.Manifest.Format == FormatSettings }

// Plugin is the plugin or extension that a document is about, or that its skill belongs to. Its ID is empty for a skill in none.
type Plugin struct {
	// ID is the harness's key, such as kit@shop.
	ID      string `json:"id"`
	Name    string `json:"name"`
	Version string `json:"version"`
	Path    string `json:"path"`
	Enabled bool   `json:"enabled"`
	// Digest covers the plugin's folder, less what a harness leaves there.
	Digest string `json:"digest" added:"true"`
	// Components lists what the plugin brings. A skill's document leaves out the skills and commands.
	Components []Component `json:"components" added:"true"`

	// EntryDigest covers, in a plugin's document, the hooks and servers that its marketplace's entry sets up from outside its folder.
	// It is empty if there are none.
	EntryDigest string `json:"entry_digest" added:"true"`
	// Holds has, in a plugin's document, each of its skills and commands.
	Holds []Credentials `json:"holds" added:"true"`
	// Loose names, in a plugin's document, up to 20 files outside its skills and commands that do more than describe it.
	Loose []string `json:"loose" added:"true"`

	// CoveredBy has, in a skill's document, the plugin itself, if the plugin's digest covers every file of the skill.
	CoveredBy []Credentials `json:"covered_by" added:"true"`
	// Denials has, in a skill's document, the findings that denied the plugin. The gate fills it in.
	Denials []Denial `json:"denials" added:"true"`
	// Document is the plugin's own, for a skill that came from an auditor.
	Document *Skill `json:"-"`
	// HeldUses is what the skills of a plugin declare and do, for a plugin that an auditor was asked about.
	HeldUses []Difference `json:"-"`
}

// Kinds of component.
const (
	ComponentSkill     = "skill"
	ComponentCommand   = "command"
	ComponentAgent     = "agent"
	ComponentWorkflow  = "workflow"
	ComponentHook      = "hook"
	ComponentMCPServer = "mcp_server"
	ComponentLSPServer = "lsp_server"
	ComponentProgram   = "program"
	ComponentContext   = "context"
)

// Component is one thing that a plugin brings.
type Component struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	// File is its file or folder in the plugin.
	File string `json:"file"`
	// Digest is of the component's own definition, so that a changed hook or server can be told.
	Digest string `json:"digest"`
}

// Credentials are the parts of another fact document by which it is reviewed or revoked, under the same keys.
type Credentials struct {
	ID            string      `json:"id"`
	Aliases       []string    `json:"aliases"`
	Harnesses     []Harness   `json:"harnesses"`
	Tier          string      `json:"tier"`
	Origin        Origin      `json:"origin"`
	Digest        string      `json:"digest"`
	ContentDigest string      `json:"content_digest"`
	Pins          []Pin       `json:"pins"`
	Signatures    []Signature `json:"signatures"`
}

// Denial is a finding that denied a skill's plugin.
type Denial struct {
	Rule    string `json:"rule"`
	Message string `json:"message"`
	Remedy  string `json:"remedy"`
}

// Kinds of setting.
const (
	SettingMarketplace = "marketplace"
	SettingPlugin      = "plugin"
	SettingHooksOff    = "hooks_off"
)

// Setting is an entry in a project's settings that adds a marketplace, enables a plugin or switches hooks off.
type Setting struct {
	Kind string `json:"kind"`
	// Name is the marketplace's name, the plugin's id, or the key that switches hooks off.
	Name string `json:"name"`
	// Source is the marketplace's host and path. It is empty for a folder, and where the project does not say.
	Source string `json:"source"`
	Ref    string `json:"ref"`
	// Path is the marketplace's folder, or its catalogue in the repository.
	Path string `json:"path"`
}
