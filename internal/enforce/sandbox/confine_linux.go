//go:build linux && (amd64 || arm64)

package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/skillvisa/skillvisa/internal/enforce/process"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox/proxy"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox/stage"
)

// confined is a pair of stages that have been given their plan.
type confined struct {
	*stages
	proxy *proxy.Proxy
	// At most one of these carries the program's connections.
	listeners, notifications []*os.File
}

func (j *job) confine(level string) (*Box, error) {
	plan := j.plan(level)
	box, err := j.confineBy(plan)
	if err != nil && plan.Sockets == stage.Brokered && len(j.rules) == 0 {
		// The broker would only have named the hosts that it refused.
		plan.Sockets = stage.NoSockets
		box, err = j.confineBy(plan)
	}
	if err != nil {
		return nil, err
	}
	box.Applied.Level = level
	return box, nil
}

func (j *job) confineBy(plan *stage.Plan) (*Box, error) {
	started, err := j.Early.takeOrStart(namespacesFor(plan))
	if err != nil {
		return nil, err
	}
	c := &confined{stages: started, proxy: proxy.New(j.rules, j.lookup, j.Refused)}
	abi, err := c.setUp(plan)
	if err != nil {
		c.Close()
		return nil, err
	}
	applied := Applied{Landlock: abi, Gaps: gapsOf(plan, abi, j.Project != ""), Programs: []string{}, Missing: j.missing}
	if !plan.OneProgram && !plan.AnyProgram {
		applied.Programs = append(applied.Programs, j.needs.Started...)
	}
	return &Box{Applied: applied, runner: c}, nil
}

func (c *confined) setUp(plan *stage.Plan) (abi int, err error) {
	if _, c.listeners, err = ask(c.supervisor, plan); err != nil {
		return 0, err
	}
	var report stage.Report
	report, c.notifications, err = ask(c.confiner, plan)
	return report.ABI, err
}

func ask(channel stage.Channel, plan *stage.Plan) (report stage.Report, files []*os.File, err error) {
	if err = channel.Send(plan); err == nil {
		files, err = channel.Receive(&report)
	}
	if err != nil {
		return report, files, fmt.Errorf("the set-up ended without a report: %w", err)
	}
	switch {
	case report.AtPath:
		err = pathFault(report.Error)
	case report.Error != "":
		err = errors.New(report.Error)
	}
	return report, files, err
}

func (c *confined) Run(ctx context.Context, options process.Options) (process.Result, error) {
	// Connections last as long as the program, which gets time to obey a signal after ctx has ended.
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	var servers sync.WaitGroup
	defer servers.Wait()
	defer stop()
	result, err := process.Watch(ctx, c.pipes, options, func() (process.Tree, error) {
		for _, file := range c.listeners {
			listener, err := net.FileListener(file)
			if err != nil {
				return nil, err
			}
			context.AfterFunc(serving, func() { _ = listener.Close() })
			servers.Go(func() { c.accept(serving, listener) })
		}
		for _, file := range c.notifications {
			servers.Go(func() { runBroker(serving, file, c.proxy) })
		}
		return c, c.release()
	})
	result.LeftBehind = c.leftBehind
	return result, err
}

func (c *confined) accept(ctx context.Context, listener net.Listener) {
	for ctx.Err() == nil {
		client, err := listener.Accept()
		if err == nil {
			c.proxy.Accept(ctx, client, client.LocalAddr().(*net.TCPAddr).AddrPort())
		} else if !errors.Is(err, net.ErrClosed) {
			time.Sleep(10 * time.Millisecond) // out of descriptors, for now
		}
	}
}

// release lets the confiner start the program. Its channel closes on success.
func (c *confined) release() error {
	if _, err := c.confiner.Write([]byte{1}); err != nil {
		return fmt.Errorf("the sandbox ended before the program started: %w", err)
	}
	var report stage.Report
	_, err := c.confiner.Receive(&report)
	switch {
	case errors.Is(err, io.EOF):
		return nil
	case err != nil:
		return err
	}
	return errors.New(report.Error)
}

func (c *confined) Close() {
	c.close()
	for _, file := range slices.Concat(c.listeners, c.notifications) {
		_ = file.Close()
	}
}
