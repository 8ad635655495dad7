// Package clock times things that take microseconds.
package clock
