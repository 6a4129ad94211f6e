package process

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"
)

// CaptureLimit is how much of each stream a Result keeps.
const CaptureLimit = 1 << 20

const (
	// drainLimit bounds the wait for a stream that a descendant holds open.
	drainLimit = time.Second
	drainTick  = 20 * time.Millisecond
	// pipeCapacity is the most that an ended program can have left in a pipe.
	pipeCapacity = 1 << 20
)

// Capture is the start of a stream, with the size of the whole.
type Capture struct {
	Text      string `json:"text"`
	Bytes     int64  `json:"bytes"`
	Truncated bool   `json:"truncated"`
}

// Pipes are a program's standard streams. It never gets the caller's own, through
// which it could change a file's mode or type into a terminal.
type Pipes struct {
	ours, theirs [3]*os.File
}

// NewPipes makes the three pipes.
func NewPipes() (*Pipes, error) {
	p := &Pipes{}
	for stream := range p.ours {
		reader, writer, err := os.Pipe()
		if err != nil {
			p.Close()
			return nil, fmt.Errorf("making a pipe: %w", err)
		}
		p.ours[stream], p.theirs[stream] = reader, writer
	}
	p.ours[0], p.theirs[0] = p.theirs[0], p.ours[0]
	return p, nil
}

// Attach makes the pipes the standard streams of cmd.
func (p *Pipes) Attach(cmd *exec.Cmd) {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = p.theirs[0], p.theirs[1], p.theirs[2]
}

// Close releases every end. It may be called again.
func (p *Pipes) Close() {
	closeAll(p.theirs)
	closeAll(p.ours)
}

func closeAll(files [3]*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

func (p *Pipes) connect(options Options) (stdout, stderr *pump) {
	closeAll(p.theirs)
	go func() {
		if options.Stdin != nil && !wouldSuspend(options.Stdin) {
			_, _ = io.Copy(p.ours[0], options.Stdin)
		}
		_ = p.ours[0].Close()
	}()
	return startPump(p.ours[1], options.Stdout), startPump(p.ours[2], options.Stderr)
}

// pump copies one stream to its destination and keeps its start.
type pump struct {
	to      io.Writer
	done    chan struct{}
	writing atomic.Bool

	mutex sync.Mutex
	kept  []byte
	total int64
}

func startPump(from *os.File, to io.Writer) *pump {
	if to == nil {
		to = io.Discard
	}
	p := &pump{to: to, done: make(chan struct{})}
	go func() {
		defer close(p.done)
		// Closing passes a broken destination on to the program, as a pipeline would.
		defer from.Close()
		_, _ = io.Copy(p, from)
	}()
	return p
}

func (p *pump) Write(chunk []byte) (int, error) {
	p.mutex.Lock()
	p.kept = append(p.kept, chunk[:min(len(chunk), CaptureLimit-len(p.kept))]...)
	p.total += int64(len(chunk))
	p.mutex.Unlock()

	p.writing.Store(true)
	defer p.writing.Store(false)
	return p.to.Write(chunk)
}

func (p *pump) size() int64 {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.total
}

func (p *pump) capture() Capture {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return Capture{Text: string(p.kept), Bytes: p.total, Truncated: p.total > CaptureLimit}
}

// drain waits for the streams of an ended program, and reports whether it gave up on one.
// Time spent on a slow destination, such as a pager, counts only when the caller is in a hurry.
func drain(signals <-chan os.Signal, hurried bool, pumps ...*pump) (held bool) {
	ticker := time.NewTicker(drainTick)
	defer ticker.Stop()
	var waited time.Duration
	for _, p := range pumps {
		leftover := p.size() + pipeCapacity
		for open := true; open; {
			select {
			case <-p.done:
				open = false
			case <-signals:
				return true
			case <-ticker.C:
				if hurried || !p.writing.Load() || p.size() > leftover {
					waited += drainTick
				}
				if waited > drainLimit {
					return true
				}
			}
		}
	}
	return false
}
