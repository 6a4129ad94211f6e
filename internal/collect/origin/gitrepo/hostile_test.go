package gitrepo

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
)

func loosePath(id string) string { return "c/.git/objects/" + id[:2] + "/" + id[2:] }

func TestTamperedObjects(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.git("", "clone --no-hardlinks up c")
	w.commit("c", skill+"/SKILL.md", "evil\n")
	for _, part := range []string{"", "^{tree}", ":skills", ":" + skill} {
		good, evil := loosePath(w.git("c", "rev-parse origin/main"+part)), loosePath(w.git("c", "rev-parse HEAD"+part))
		was := w.read(good)
		w.write(good, w.read(evil))
		w.expect("c", lint, "unknown", "damaged")
		w.write(good, was)
	}
	w.git("c", "replace origin/main HEAD")
	w.expect("c", lint, "no", "")
}

func TestBorrowedRepository(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.git("up", "remote add origin O", "worktree add ../linked")
	w.write("file/.git", "gitdir: ../up/.git\n")
	w.write("twin/.git", w.read("linked/.git"))
	w.write("common/.git/commondir", "../../up/.git\n")
	w.write("common/.git/gitdir", w.path("common/.git"))
	for _, dir := range []string{"file", "twin", "common"} {
		equal(t, w.open(dir).Doubt, "its .git leads to a repository that does not name this work tree")
		equal(t, len(w.open(dir).Remotes), 1)
	}
	equal(t, w.open("linked").Doubt, "")
	w.write("up/.git/config", strings.Repeat("#", maxConfig+1))
	equal(t, strings.Contains(w.open("up").Doubt, "too large"), true)
}

func deflate(data []byte) []byte {
	var out bytes.Buffer
	z := zlib.NewWriter(&out)
	_, _ = z.Write(data)
	_ = z.Close()
	return out.Bytes()
}

// object stores a loose object in the clone "c".
func (w world) object(kind plumbing.ObjectType, data string) plumbing.Hash {
	cmd := w.command("c", "hash-object -w --literally --stdin -t "+kind.String())
	cmd.Stdin = strings.NewReader(data)
	out, err := cmd.Output()
	w.must(err)
	return plumbing.NewHash(strings.TrimSpace(string(out)))
}

func TestHostileTrees(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.git("", "clone up c")
	publish := func(tree plumbing.Hash) {
		w.write("c/.git/refs/remotes/origin/main", w.object(plumbing.CommitObject, "tree "+tree.String()+"\n").String())
	}
	// With one file named twice, the count of files would hide another.
	blob := blobID([]byte("go\n"))
	inner := w.object(plumbing.TreeObject, strings.Repeat("100644 go.md\x00"+string(blob[:]), 2))
	publish(w.object(plumbing.TreeObject, "40000 commands\x00"+string(inner[:])))
	w.write("c/commands/evil.md", "evil")
	w.expect("c", Query{Path: "commands"}, "unknown", "damaged")

	bomb := w.object(plumbing.TreeObject, "")
	for range 10 {
		var tree string
		for _, name := range "abcdefghijklmnop" {
			tree += "40000 " + string(name) + "\x00" + string(bomb[:])
		}
		bomb = w.object(plumbing.TreeObject, tree)
	}
	publish(bomb)
	w.expect("c", Query{}, "unknown", "too large")
}

func TestHostilePacks(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	data := []byte("tree")
	id := plumbing.ComputeHash(plumbing.TreeObject, data)
	index := []byte(indexHeader)
	for i := range 256 {
		index = binary.BigEndian.AppendUint32(index, uint32(min(1, max(0, i+1-int(id[0])))))
	}
	// The one object has a large offset, which is 12.
	w.write("pack/p.idx", string(index)+string(id[:])+"crc.\x80\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x0c")
	for name, c := range map[string]struct {
		entry string
		want  error
	}{
		"sound":      {"\x24" + string(deflate(data)), nil},
		"another":    {"\x24" + string(deflate([]byte("evil"))), errDamaged},
		"huge":       {"\xaf\xff\xff\xff\xff\x7f" + string(deflate(data)), errDamaged},
		"overlong":   {"\x24" + string(deflate(make([]byte, 1<<20))), errDamaged},
		"loop":       {"\x74" + string(id[:]) + string(deflate([]byte{4, 4, 0x90, 4})), errDamaged},
		"huge delta": {"\x77" + string(id[:]) + string(deflate([]byte{4, 255, 255, 255, 255, 255, 127})), errDamaged},
	} {
		w.write("pack/p.pack", "PACK\x00\x00\x00\x02\x00\x00\x00\x01"+c.entry)
		o := objects{root: w.root}
		_, err := o.object(id)
		o.close()
		equal(t, []any{name, err}, []any{name, c.want})
	}
}

func TestIndexSearch(t *testing.T) {
	t.Parallel()
	w := world{t, t.TempDir()}
	const count = 1000
	// Ids that are spread evenly are found in one read, and crowded ones by bisection.
	for _, step := range []int{64, 2} {
		id := func(n int) plumbing.Hash { return plumbing.Hash{0, byte(n >> 8), byte(n)} }
		index := append([]byte(indexHeader), bytes.Repeat(binary.BigEndian.AppendUint32(nil, count), 256)...)
		offsets := make([]byte, 4*count)
		for i := range count {
			next := id(i * step)
			index, offsets = append(index, next[:]...), binary.BigEndian.AppendUint32(offsets, uint32(i))
		}
		w.write("p.idx", string(index)+string(offsets))
		o, p := objects{}, openPack(w.path("p"))
		for i := range count {
			offset, found := o.search(p, id(i*step))
			_, next := o.search(p, id(i*step+1))
			equal(t, []any{offset, found, next}, []any{int64(i), true, false})
		}
		w.must(p.index.Close())
	}
}

// FuzzRepository overwrites part of one file of a clone whose skill was never published.
func FuzzRepository(f *testing.F) {
	w := newWorld(f)
	w.git("", "clone UP c")
	w.commit("c", "other", "x")
	w.write("c/"+skill+"/SKILL.md", "evil\n")
	files, _ := filepath.Glob(w.path("c/.git/objects/pack/*"))
	for _, name := range []string{"HEAD", "config", "packed-refs", "refs/remotes/origin/HEAD", "refs/heads/main"} {
		files = append(files, w.path("c/.git/"+name))
	}
	files = append(files, w.path(loosePath(w.git("c", "rev-parse HEAD"))))
	for i, file := range files {
		w.must(os.Chmod(file, 0o644))
		f.Add(uint8(i), uint16(12), []byte("\xff\xff\xff\xff"))
		f.Add(uint8(i), uint16(0), []byte("ref: refs/../../x\n"))
	}
	f.Add(uint8(0), uint16(0), []byte(w.git("c", "cat-file commit HEAD")))
	query := Query{Remote: "origin", Path: skill, Content: w.content("c/" + skill), Refs: everyRef}
	f.Fuzz(func(t *testing.T, which uint8, offset uint16, data []byte) {
		_, _ = parseCommit(plumbing.ZeroHash, data)
		parseTree(string(data))
		_ = parseConfig(string(data), func(_, _, _, _ string) error { return nil })

		w, file := world{t, w.root}, files[int(which)%len(files)]
		was, err := os.ReadFile(file)
		w.must(err)
		at := int(offset) % len(was)
		w.must(os.WriteFile(file, bytes.Join([][]byte{was[:at], data, was[min(at+len(data), len(was)):]}, nil), 0o644))
		defer func() { w.must(os.WriteFile(file, was, 0o644)) }()
		if got := w.open("c").Compare(query); got.Published == "yes" || got.Reason == "" {
			t.Errorf("got %+v", got)
		}
	})
}
