package console

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/fleet/store"
	"github.com/skillvisa/skillvisa/internal/manage/request"
)

// maxShown bounds the text of one file that a page compares.
const maxShown = 64 << 10

type requestPage struct {
	store.Request
	File *request.Request
	// Earlier is the ID of the request that the diff starts from. Without one, every file shows whole.
	Earlier string
	Patches store.Page[patch]
}

type patch struct {
	Path, Note string
	Lines      []patchLine
}

type patchLine struct{ Class, Text string }

func (c Console) readRequest(ctx context.Context, id string) (*request.Request, error) {
	content, err := c.Store.RequestFile(ctx, id)
	if err != nil {
		return nil, err
	}
	return request.Read(content)
}

func (c Console) request(r *http.Request) (p requestPage, err error) {
	found, err := c.Store.Requests(r.Context(), store.RequestFilter{ID: r.PathValue("id")})
	if err != nil {
		return p, err
	} else if len(found.Items) == 0 {
		return p, store.ErrNotFound
	}
	p.Request = found.Items[0]
	if p.File, err = c.readRequest(r.Context(), p.ID); err != nil {
		return p, err
	}
	earlier := new(request.Request)
	if param(r, "whole") == "" {
		if p.Earlier, err = c.Store.EarlierAnswered(r.Context(), p.Request); err == nil {
			earlier, err = c.readRequest(r.Context(), p.Earlier)
		}
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return p, err
		}
	}
	before, after := filesOf(earlier), filesOf(p.File)
	paths := slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after)))))
	changed := pageAt(slices.DeleteFunc(paths, func(path string) bool {
		a, b := before[path], after[path]
		return a.Path == b.Path && a.Executable == b.Executable && bytes.Equal(a.Content, b.Content)
	}), param(r, "after"))
	p.Patches.Next = changed.Next
	for _, path := range changed.Items {
		p.Patches.Items = append(p.Patches.Items, compare(path, before[path], after[path]))
	}
	return p, nil
}

func filesOf(r *request.Request) map[string]request.File {
	files := map[string]request.File{}
	if r != nil {
		for _, file := range r.Files {
			files[file.Path] = file
		}
	}
	return files
}

// compare takes a file with no Path for one that is absent.
func compare(path string, before, after request.File) patch {
	p := patch{Path: path, Note: "changed"}
	if before.Path == "" {
		p.Note = "new"
	} else if after.Path == "" {
		p.Note = "removed"
	}
	if after.Executable {
		p.Note += ", executable"
	}
	if max(len(before.Content), len(after.Content)) > maxShown || bytes.IndexByte(before.Content, 0) >= 0 || bytes.IndexByte(after.Content, 0) >= 0 {
		p.Note += "; binary or over 64 KiB, so review it from the file"
		return p
	}
	// Hidden characters are spelled out before lines are compared, so that none passes unseen.
	text := func(f request.File) string { return escape.Text(strings.ReplaceAll(string(f.Content), "\r\n", "\n")) }
	lines := strings.Split(strings.TrimSuffix(udiff.Unified("a", "b", text(before), text(after)), "\n"), "\n")
	for _, line := range lines[min(2, len(lines)):] {
		p.Lines = append(p.Lines, patchLine{map[string]string{"+": "allow", "-": "deny", "@": "unknown"}[line[:min(1, len(line))]], line})
	}
	return p
}
