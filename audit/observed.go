package audit

import (
	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/collect/sarif"
	"github.com/skillvisa/skillvisa/internal/collect/scan"
	"github.com/skillvisa/skillvisa/lock"
)

// observedCollector says what the skill's code and text do, by our scan and by those of other tools.
type observedCollector struct {
	scan     scan.Skill
	findings *sarif.Set
}

func prepareObserved(options *Options) (func() *observedCollector, error) {
	findings := &sarif.Set{}
	if len(options.Evidence) > 0 {
		where, err := workdir.Find(options.Dir)
		if err != nil {
			return nil, err
		}
		if findings, err = sarif.Load(where.Abs("."), options.Evidence); err != nil {
			return nil, err
		}
	}
	return func() *observedCollector { return &observedCollector{findings: findings} }, nil
}

func (c *observedCollector) see(file lock.File, content []byte) { c.scan.Add(file, content) }

func (c *observedCollector) finish(skill *facts.Skill, _ *lock.Listing) {
	skill.Observed = c.scan.Observations(skill.Manifest, skill.Declared.Entry)
	skill.Evidence = c.findings.For(skill)
}
