package main

import (
	"context"

	"github.com/skillvisa/skillvisa/internal/base/version"
	"github.com/skillvisa/skillvisa/internal/enforce/mcpserver"
)

func (a *app) serveMCP(ctx context.Context) error {
	s := mcpserver.New(version.String(), a.options)
	addRepoTools(s, a)
	return s.Serve(ctx, a.stdin, a.stdout)
}
