package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// progressInterval is how often the progress line is drawn. A quicker command never shows it.
const progressInterval = time.Second

// progress is a line on a terminal that says what a command is doing, and for how long
// the command has run.
type progress struct {
	terminal io.Writer
	columns  int

	mu    sync.Mutex
	doing string // or "" while the command's own output has the terminal
	drawn int    // the columns that the line takes
}

type progressKey struct{}

// showProgress draws what cmd passes to [doing] until stop is called, if its stderr is a terminal.
func showProgress(cmd *cobra.Command) (stop func()) {
	stderr, ok := cmd.ErrOrStderr().(*os.File)
	if !ok {
		return func() {}
	}
	columns, _, err := term.GetSize(int(stderr.Fd()))
	if err != nil {
		return func() {}
	}
	p := &progress{terminal: stderr, columns: columns}
	cmd.SetOut(yielding{p, cmd.OutOrStdout()})
	cmd.SetErr(yielding{p, stderr})
	ctx, cancel := context.WithCancel(context.WithValue(cmd.Context(), progressKey{}, p))
	cmd.SetContext(ctx)
	go p.animate(ctx)
	return func() {
		cancel()
		p.hide()
	}
}

// doing says what the command does from now until it next prints.
func doing(ctx context.Context, format string, args ...any) {
	if p, ok := ctx.Value(progressKey{}).(*progress); ok {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.doing = fmt.Sprintf(format, args...)
	}
}

func (p *progress) animate(ctx context.Context) {
	start, ticks := time.Now(), time.Tick(progressInterval)
	for {
		select {
		case <-ticks:
			p.draw(time.Since(start))
		case <-ctx.Done():
			return
		}
	}
}

func (p *progress) draw(elapsed time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.doing == "" {
		return
	}
	// A line that wrapped could not be erased.
	line := []rune(fmt.Sprintf("[%v] %s", elapsed.Round(time.Second), shown(p.doing)))
	line = line[:min(len(line), max(p.columns-1, 0))]
	fmt.Fprintf(p.terminal, "\r%-*s", p.drawn, string(line))
	p.drawn = max(p.drawn, len(line))
}

func (p *progress) hide() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.drawn > 0 {
		fmt.Fprintf(p.terminal, "\r%s\r", strings.Repeat(" ", p.drawn))
	}
	p.doing, p.drawn = "", 0
}

// yielding is a writer that hides the progress line first.
type yielding struct {
	progress *progress
	to       io.Writer
}

func (y yielding) Write(data []byte) (int, error) {
	y.progress.hide()
	return y.to.Write(data)
}
