package launch

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/skillvisa/skillvisa/internal/base/textfile"
	"github.com/skillvisa/skillvisa/internal/discover/python"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox"
)

const skillwareModule = "skill.py"

//go:embed call_skill.py
var skillwareDriver []byte

func (s *Script) skillwareFile() (string, error) {
	switch {
	case s.Path != "" || len(s.Args) > 0:
		return "", errors.New("--input calls the skill's execute method, so it takes no script and no arguments")
	case !s.has(skillwareModule):
		return "", fmt.Errorf("--input is for Skillware skills, and %s has no %s; %s", s.Skill.ID, skillwareModule, s.choices())
	}
	return skillwareModule, nil
}

// callSkillware has the spec run the driver, which gets the parameters on its standard input.
func (p *Prepared) callSkillware(spec *sandbox.Spec, script *Script, copied string) (err error) {
	input, _ := textfile.Decode(script.Input)
	var parameters map[string]json.RawMessage
	if json.Unmarshal(input, &parameters) != nil || parameters == nil {
		return errors.New(`--input is not a JSON object; write the parameters as in '{"name": "value"}'`)
	}
	p.input = bytes.NewReader(input)
	if spec.Program, err = findInterpreter(spec.Finder, pythonName); err != nil {
		return fmt.Errorf("%s needs %w; install it", script.Skill.ID, err)
	}

	// The driver has a folder to itself, because Python imports from the folder of its script.
	folder := filepath.Join(p.private, "driver")
	driver := filepath.Join(folder, "call_skill.py")
	if err := errors.Join(os.Mkdir(folder, 0o700), os.WriteFile(driver, skillwareDriver, 0o600)); err != nil {
		return err
	}
	spec.Read = append(spec.Read, folder)

	// PYTHONPATH is not passed on, so a Skillware found through it is granted by itself.
	framework := python.Find(script.Place.Dir, script.Place.Home).PackageParent("skillware")
	if framework != "" {
		framework = filepath.Join(framework, "skillware")
		if !spec.Finder.LedAstray(framework) {
			spec.Read = append(spec.Read, framework)
		}
	}
	spec.Args = []string{driver, filepath.Join(copied, skillwareModule), framework}
	for _, variable := range script.Skill.Manifest.EnvVars {
		spec.Args = append(spec.Args, variable.Name)
	}
	return nil
}
