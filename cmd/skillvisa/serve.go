package main

import (
	"context"
	"crypto/tls"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillvisa/skillvisa/internal/base/textfile"
	"github.com/skillvisa/skillvisa/internal/base/version"
	"github.com/skillvisa/skillvisa/internal/enforce/mcpserver"
	"github.com/skillvisa/skillvisa/internal/enforce/server"
)

type serveFlags struct {
	listen, tokenFile, certificate, key string
	hosts                               []string
	reloadInterval                      time.Duration
	mcp                                 bool
}

func serveCommand(a *app) *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:     "serve",
		GroupID: groupEnforce,
		Short:   "Answer admission checks over HTTP, or read-only questions over MCP",
		Long: `Answer admission checks over HTTP: POST /v1/check and /v1/decide, GET /healthz, /metrics and
/openapi.yaml. Policy reloads when its files change and on SIGHUP, and the last good one is kept.

With --mcp, speak the Model Context Protocol on standard input and output instead.`,
		Example: `  skillvisa serve
  curl -d '{"skill": "pdf"}' http://127.0.0.1:8471/v1/check
  skillvisa serve --listen unix:/run/skillvisa.sock
  skillvisa serve --mcp`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			// A second signal then ends the program at once.
			context.AfterFunc(ctx, stop)
			if f.mcp {
				return a.serveMCP(ctx)
			}
			return a.serveHTTP(ctx, f)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8471", "listen on `ADDR`: HOST:PORT, PORT or unix:PATH")
	flags.StringVar(&f.tokenFile, "token-file", "", "require the bearer token in `FILE` (or set SKILLVISA_TOKEN)")
	flags.StringVar(&f.certificate, "tls-cert", "", "serve HTTPS with the PEM certificate chain in `FILE`")
	flags.StringVar(&f.key, "tls-key", "", "the PEM private key of --tls-cert, in `FILE`")
	flags.StringArrayVar(&f.hosts, "allow-host", nil, "accept `NAME` in the Host header, as a proxy may send (repeats)")
	flags.DurationVar(&f.reloadInterval, "reload-interval", time.Second, "how often to look for changed policy; 0 leaves only SIGHUP")
	flags.BoolVar(&f.mcp, "mcp", false, "serve read-only MCP tools on standard input and output")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	for _, name := range []string{"listen", "token-file", "tls-cert", "allow-host", "reload-interval"} {
		cmd.MarkFlagsMutuallyExclusive("mcp", name)
	}
	return cmd
}

func (a *app) serveHTTP(ctx context.Context, f serveFlags) error {
	if os.Getenv("GOGC") == "" {
		// Evaluation makes much garbage beside a small live heap, so the default collects too often.
		debug.SetGCPercent(400)
	}
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	options, err := a.serverOptions(f)
	if err != nil {
		return err
	}
	s, err := server.New(ctx, options)
	if err != nil {
		return err
	}
	listener, err := server.Listen(f.listen, options.Token)
	if err != nil {
		return err
	}
	scheme := "http://"
	switch {
	case listener.Addr().Network() == "unix":
		scheme = "unix:"
	case options.TLS != nil:
		scheme = "https://"
	case !server.IsLocal(listener.Addr()):
		a.notice("the token and the answers cross the network unencrypted; give --tls-cert and --tls-key, or put a proxy in front")
	}
	options.Log.Printf("listening on %s%s", scheme, listener.Addr())
	go s.Follow(ctx, f.reloadInterval, hangups)
	return s.Serve(ctx, listener)
}

func (a *app) serverOptions(f serveFlags) (options server.Options, err error) {
	options = server.Options{Hosts: f.hosts, Log: log.New(a.stderr, "skillvisa: ", 0)}
	options.Load = func(context.Context) (server.Gate, error) { return a.gate() }
	if options.Token, err = readToken(f.tokenFile); err != nil {
		return options, err
	}
	if f.certificate != "" {
		pair, err := tls.LoadX509KeyPair(f.certificate, f.key)
		if err != nil {
			return options, fmt.Errorf("cannot use --tls-cert %s with --tls-key %s: %w", f.certificate, f.key, err)
		}
		options.TLS = &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}
	}
	c, err := a.config()
	if err != nil {
		return options, err
	}
	for _, layer := range c.Layers {
		options.Watch = append(options.Watch, layer.Dir)
	}
	return options, nil
}

func readToken(file string) (string, error) {
	if file == "" {
		return strings.TrimSpace(os.Getenv("SKILLVISA_TOKEN")), nil
	}
	content, err := textfile.Read(file, 4096)
	if err != nil {
		return "", fmt.Errorf("cannot read the token: %w", err)
	}
	words := strings.Fields(string(content))
	if len(words) != 1 {
		return "", fmt.Errorf("%s must hold the token and nothing else", file)
	}
	return words[0], nil
}

func (a *app) serveMCP(ctx context.Context) error {
	s := mcpserver.New(version.String(), a.options)
	addRepoTools(s, a)
	return s.Serve(ctx, a.stdin, a.stdout)
}
