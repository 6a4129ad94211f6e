package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

// entryKind says how the entries of a list are read, and which could never match.
type entryKind struct {
	// separators part the entries that were typed as one.
	separators string
	// tidy rewrites an entry as it was plainly meant. It may be nil.
	tidy    func(string) string
	matches func(string) bool
	want    string
}

// lookalikes come from regular expressions, shells and word processors. In a pattern each stands only for itself.
const lookalikes = "?[]{}|^$\\,;\"`“”‘’"

func without(characters string) func(string) bool {
	return func(entry string) bool {
		return entry != "" && !strings.ContainsAny(entry, characters) && !strings.ContainsFunc(entry, func(r rune) bool { return !unicode.IsPrint(r) })
	}
}

// starForDotStar rewrites a regular expression's .* where no name has a dot: python3.* stays as it is.
func starForDotStar(pattern string) string {
	if pattern == ".*" {
		return "*"
	}
	return strings.NewReplacer("/.*", "/*", ":.*", ":*", "-.*", "-*", "_.*", "_*").Replace(pattern)
}

func variableName(entry string) string {
	entry = strings.TrimPrefix(entry, "$env:")
	if name, ok := strings.CutPrefix(entry, "${"); ok {
		entry = strings.TrimSuffix(name, "}")
	}
	return strings.ReplaceAll(strings.Trim(entry, "$%^"), ".*", "*")
}

func isHost(entry string) bool {
	entry = strings.TrimPrefix(entry, "*.")
	return entry == "*" || without("?{}|^$\\\"*@“”‘’")(entry)
}

// isLicense is false for an expression, since the manifest's is taken apart before it is compared.
func isLicense(entry string) bool {
	entry = strings.ToLower(entry)
	return !strings.Contains(entry, "*") && !strings.Contains(entry, " or ") && !strings.Contains(entry, " and ") &&
		(!strings.Contains(entry, ",") || strings.Contains(strings.ReplaceAll(entry, ", ", ","), " "))
}

func isSkillPattern(entry string) bool {
	return without(lookalikes)(entry) && strings.Trim(entry, "/") == entry && !strings.HasPrefix(entry, "~") && !strings.HasPrefix(entry, "./")
}

var (
	variables = entryKind{",; \t\n", variableName, without(lookalikes + "=/'"), "a variable's name, in which * stands for any text"}
	programs  = entryKind{",;", starForDotStar, func(entry string) bool { return entry == "[" || without(lookalikes+"/ ")(entry) }, "a program's name alone, in which * stands for any text"}
	packages  = entryKind{",; \t\n", starForDotStar, without(lookalikes + "=<>~!():'"), "a package's name without a version, in which * stands for any text"}
	hosts     = entryKind{",; \t\n", func(entry string) string { return strings.Trim(entry, ".") }, isHost, "a host alone, which covers its subdomains"}
	licenses  = entryKind{"", nil, isLicense, "each licence whole, as an entry of its own"}
	skills    = entryKind{",", starForDotStar, isSkillPattern, "a skill's id, in which * stands for any text"}
	// oneSkill is for a key that takes no list.
	oneSkill = entryKind{"", starForDotStar, isSkillPattern, "one skill's id, in which * stands for any text"}
)

// entryReader reads one layer's lists.
type entryReader struct {
	*Config
	layer *Layer
	err   error
}

// What becomes of an entry that can never match.
const (
	// grantsNothing is a notice, as policy is no looser for it.
	grantsNothing = false
	// restrictsNothing is an error.
	restrictsNothing = true
)

// readEntries rewrites the entries whose meaning is plain, and reports those that can never match.
func (c *Config) readEntries(l *Layer) error {
	r, s := &entryReader{Config: c, layer: l}, &l.Settings
	r.list("forbidden_env", &s.ForbiddenEnv, variables, restrictsNothing)
	r.list("forbidden_requirements", &s.ForbiddenRequirements, packages, restrictsNothing)
	r.list("commands.forbid", &s.Commands.Forbid, programs, restrictsNothing)
	r.list("commands.env", &s.Commands.Env, entryKind{",;", variableName, without(lookalikes + "*"), "a variable's name"}, grantsNothing)
	r.list("allowed_hosts", &s.AllowedHosts, hosts, grantsNothing)
	r.list("allowed_programs", &s.AllowedPrograms, programs, grantsNothing)
	r.list("allowed_licenses", &s.AllowedLicenses, licenses, grantsNothing)
	var required []RequiredSigner
	for _, each := range s.RequiredSigners {
		for _, each.Skill = range r.entry("required_signers", each.Line, each.Skill, skills, restrictsNothing) {
			required = append(required, each)
		}
	}
	s.RequiredSigners = required
	for i := range s.Signers {
		r.list("signers", &s.Signers[i].Skills, skills, grantsNothing)
	}
	for i := range s.Waivers {
		r.binding("waivers", s.Waivers[i].Line, &s.Waivers[i].Binding)
	}
	for i := range s.Grants {
		r.binding("grants", s.Grants[i].Line, &s.Grants[i].Binding)
	}
	for i := range s.Roots {
		r.path("roots", l.lines["roots"], &s.Roots[i].Path, s.Roots[i].Tier == facts.TierExternal)
	}
	for i := range s.AllowedRoots {
		r.path("allowed_roots", l.lines["allowed_roots"], &s.AllowedRoots[i], grantsNothing)
	}
	for i := range s.TrustedProjects {
		r.path("trusted_projects", l.lines["trusted_projects"], &s.TrustedProjects[i], grantsNothing)
	}
	for i := range s.Revoked {
		if kind, id, _ := strings.Cut(s.Revoked[i].Match, ":"); kind == "skill" || kind == "plugin" {
			s.Revoked[i].Match = kind + ":" + r.entry("revoked", l.lines["revoked"], id, oneSkill, restrictsNothing)[0]
		}
	}
	r.path("log.dir", l.lines["log.dir"], &s.Log.Dir, grantsNothing)
	for _, name := range s.PolicySigners {
		if !slices.ContainsFunc(s.Signers, func(signer Signer) bool { return signer.Name == name }) {
			r.report("policy_signers", l.lines["policy_signers"], name, "the name of one of this layer's signers", grantsNothing)
		}
	}
	return r.err
}

func (r *entryReader) report(key string, line int, entry, want string, restricts bool) {
	problem := fmt.Errorf("%s: %s: %q can never match; write %s", r.layer.At(line), key, entry, want)
	// Nobody on this machine can mend a pulled bundle, and the rest of it must stay in force.
	if !restricts || r.layer.Revision != 0 {
		r.Notices = append(r.Notices, problem.Error())
	} else if r.err == nil {
		r.err = problem
	}
}

// entry returns at least one entry, so that no list becomes empty and changes its meaning.
func (r *entryReader) entry(key string, line int, written string, kind entryKind, restricts bool) []string {
	var entries []string
	for entry := range strings.FieldsFuncSeq(written, func(c rune) bool { return strings.ContainsRune(kind.separators, c) }) {
		if entry = strings.TrimSpace(entry); kind.tidy != nil {
			entry = kind.tidy(entry)
		}
		entries = append(entries, entry)
	}
	// A slip such as *,example.com must not come to match everything.
	if len(entries) == 0 || slices.ContainsFunc(entries, func(entry string) bool { return !kind.matches(entry) || entry == "*" && written != "*" }) {
		r.report(key, line, written, kind.want, restricts)
		return []string{written}
	}
	return entries
}

func (r *entryReader) list(key string, list *[]string, kind entryKind, restricts bool) {
	// A list that was left out stays nil, and an empty one empty.
	read := (*list)[:0:0]
	for _, written := range *list {
		read = append(read, r.entry(key, r.layer.lines[key], written, kind, restricts)...)
	}
	*list = read
}

func (r *entryReader) binding(key string, line int, b *Binding) {
	if b.Skill != "" {
		b.Skill = r.entry(key, line, b.Skill, oneSkill, grantsNothing)[0]
	}
	r.path(key, line, &b.Root, grantsNothing)
}

func tildeForHome(path string) string {
	for _, home := range []string{"$HOME", "${HOME}", "%USERPROFILE%"} {
		if rest, ok := strings.CutPrefix(path, home); ok && (rest == "" || rest[0] == '/' || rest[0] == '\\') {
			return "~" + rest
		}
	}
	return path
}

func (r *entryReader) path(key string, line int, path *string, restricts bool) {
	*path = tildeForHome(*path)
	if !strings.ContainsAny(*path, "$%*?,~") || workdir.Exists(r.From(r.layer.Dir, *path)) {
		return
	}
	if strings.HasPrefix(*path, "~") && r.Home == "" {
		r.report(key, line, *path, "the whole path, or set HOME", restricts)
	} else if regexp.MustCompile(`[*?]|\$[{\w]|%\w+%|^~[^/\\]|, *[~/]`).MatchString(*path) {
		r.report(key, line, *path, "one folder, with no variable or wildcard; only ~/ is expanded", restricts)
	}
}
