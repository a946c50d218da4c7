// Package simulation tests the rules of package membership. Its specs run whole sets of replicas
// on a fake clock, through seeded stories of faults, and judge every answer against the truth.
package simulation
