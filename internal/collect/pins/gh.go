package pins

import (
	"cmp"
	"path/filepath"

	"github.com/skillvisa/skillvisa/audit/facts"
)

const ghCaveat = "gh rewrites SKILL.md as it installs, so the tree id cannot be recomputed"

// ghClaim reports the origin that "gh skill" writes into the frontmatter, where any author can type it too.
func ghClaim(skill *facts.Skill) []record {
	source := cmp.Or(metadata(skill, "github-repo"), metadata(skill, "local-path"))
	treeID := metadata(skill, "github-tree-sha")
	if source == "" && treeID == "" {
		return nil
	}
	return []record{fixed(facts.Pin{
		Source: sourceGH, File: filepath.Join(skill.Path, skill.Manifest.File), Status: Unverifiable,
		ID: metadata(skill, "github-path"), Digest: treeID, Origin: origin(source, metadata(skill, "github-ref")),
		Detail: "the skill's own unsigned claim; " + ghCaveat,
	})}
}

func metadata(skill *facts.Skill, key string) string {
	values, _ := skill.Manifest.Extra["metadata"].(map[string]any)
	text, _ := values[key].(string)
	return text
}
