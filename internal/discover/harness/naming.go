package harness

import "cmp"

// naming is what a harness makes of one folder in one of its roots.
type naming struct {
	id string
	// aliases invoke the skill too, but only if no skill has them as its id.
	aliases []string
	// altIDs are ids that the harness may have read from a broken manifest.
	altIDs []string
	loads  bool
	// mayLoad is true where only the frontmatter speaks against loading, which a harness may read otherwise.
	mayLoad bool
	// rejected, if set, tells whether the harness refuses the frontmatter. That takes a whole parse, so a lookup asks only of a winner.
	rejected func() bool
}

// byName names a skill by its frontmatter, or else its folder. The harness must look there, and accept the frontmatter.
func byName(e *entry, searched, accepted bool) naming {
	header := e.header()
	n := naming{id: cmp.Or(header.Name, e.folderName()), altIDs: header.OtherNames, mayLoad: searched && e.exactName() && header.HasFrontmatter}
	n.loads = n.mayLoad && accepted
	return n
}

func folderNames(_ *Root, e *entry) naming { return naming{id: e.folderName(), loads: e.exactName()} }
