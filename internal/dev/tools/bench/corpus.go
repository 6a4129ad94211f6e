package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	cryptorand "crypto/rand"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/skillvisa/skillvisa/attest"
	"github.com/skillvisa/skillvisa/internal/base/parallel"
	"github.com/skillvisa/skillvisa/internal/dev/testsign"
	"github.com/skillvisa/skillvisa/lock"
)

const (
	prose = `## Step %d

Open the report and check that each **section** names its owner. If a figure is missing, say so — do not guess.
See [the reference](references/notes.md) and run ` + "`make check`" + ` before you hand it over.

| Field | Meaning |
|---|---|
| status | One of draft, review or final |

` + "```bash\ngit status --short\n```\n\n"
	python = `def step_%d(path: str, limit: int = 10) -> list[str]:
    """Return the first lines of a file that are not blank."""
    with open(path, encoding="utf-8") as source:  # the caller names the file
        lines = [line.strip() for line in source if line.strip()]
    return [f"{number}: {line}" for number, line in enumerate(lines[:limit])]


`
	javascript = `export function step%d(items, limit = 10) {
  // Keep the order that the caller gave.
  const names = items.filter((item) => item.name !== "").map((item) => item.name.trim());
  return names.slice(0, limit).join(", ");
}

`
	shell = `step_%d() {
  local name="$1" count=0
  for file in "$name"/*.md; do
    count=$((count + 1))
  done
  printf '%%s: %%d\n' "$name" "$count"
}

`
)

// publisher signs with a P-384 certificate below an intermediate, as NVIDIA's catalogue does.
type publisher struct{ root, intermediate, leaf *testsign.Holder }

func newPublisher() *publisher {
	root := testsign.NewRoot("Benchmark root")
	intermediate := root.Issue("Benchmark issuer", testsign.AsCA)
	key := testsign.Must(ecdsa.GenerateKey(elliptic.P384(), cryptorand.Reader))
	return &publisher{root, intermediate, &testsign.Holder{Certificate: intermediate.Certify("Benchmark publisher", &key.PublicKey), Key: key}}
}

func (p *publisher) sign(dir string) ([]byte, error) {
	statement, err := attest.SkillStatement(filepath.Base(dir), lock.Read(dir, nil))
	if err != nil {
		return nil, err
	}
	return attest.Sign(statement, p.leaf.Key, p.leaf.Certificate, p.intermediate.Certificate, p.root.Certificate)
}

func skillName(i int) string { return fmt.Sprintf("skill-%05d", i) }

// writeCorpus makes count skills in root: two in five signed, one in six with scripts. It describes what it wrote.
func writeCorpus(root string, count int, signer *publisher) (string, error) {
	var files, size atomic.Int64
	write := func(path string, content []byte) error {
		files.Add(1)
		size.Add(int64(len(content)))
		return writeFile(path, content)
	}
	err := parallel.ForEachErr(count, func(i int) error {
		dir := filepath.Join(root, skillName(i))
		for name, content := range skillFiles(i) {
			if err := write(filepath.Join(dir, name), []byte(content)); err != nil {
				return err
			}
		}
		if i%5 >= 2 {
			return nil
		}
		signature, err := signer.sign(dir)
		if err != nil {
			return err
		}
		return write(filepath.Join(dir, attest.SignatureFile), signature)
	})
	return fmt.Sprintf("%d skills, %d files, %d MB", count, files.Load(), size.Load()/1e6), err
}

func skillFiles(i int) map[string]string {
	random := rand.New(rand.NewPCG(uint64(i), 1))
	text := func(pattern string) string {
		var all strings.Builder
		for size := 1000 + int(9400*random.ExpFloat64()); all.Len() < size; {
			fmt.Fprintf(&all, pattern, random.IntN(1e6))
		}
		return all.String()
	}
	files := map[string]string{
		"SKILL.md": fmt.Sprintf("---\nname: %s\ndescription: Check a report before it is handed over.\nlicense: MIT\nmetadata:\n  version: \"1.0\"\n---\n%s", skillName(i), text(prose)),
	}
	for n := range 2 + random.IntN(8) {
		files[fmt.Sprintf("references/notes-%d.md", n)] = text(prose)
	}
	if i%6 == 1 {
		for n := range 3 {
			files[fmt.Sprintf("scripts/step_%d.py", n)] = "import os\n\nREGION = os.environ.get(\"REGION\")\n\n\n" + text(python)
		}
		files["scripts/steps.mjs"], files["scripts/steps.sh"] = text(javascript), "#!/bin/bash\n"+text(shell)
	}
	return files
}

func writeFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o644)
}
