// Package canonical holds TensorFlow's canonicalizations and folds. Importing it adds them
// to the passes "canonicalize" and "inline".
//
// They keep every error that an op with a used result would raise, and every result but for
// the rounding of floats, overflow in an intermediate value, and the sign of a zero:
// x + 0 becomes x, and x / √y becomes x × rsqrt(y). So they are never applied unasked,
// as when a model is run. TensorFlow's rules that go further are left out: !(x < y)
// becomes x ≥ y only for integers, which cannot be NaN.
//
// An op that a pattern builds takes the device, and the attributes that start with an
// underscore, of the op that it replaces.
package canonical

import (
	"slices"

	"github.com/tfir/tfir/rewrite"
)

var _ = rewrite.RegisterOptionalCanonicalizations(Patterns()...)

// Patterns returns the canonicalizations of the tf, tf_executor and tf_device dialects.
func Patterns() []rewrite.Pattern {
	return slices.Concat(
		Folds(), algebraPatterns(), layoutPatterns(), successorPatterns(),
		statePatterns(), controlPatterns(), scopePatterns(),
	)
}

// Folds returns those of [Patterns] that fold constants and drop arithmetic which changes
// nothing. TensorFlow applies such in every pass that is made of patterns.
func Folds() []rewrite.Pattern { return slices.Concat(foldPatterns(), identityPatterns()) }
