# Chapter 14's tables and traps, in PDL:  perl traps.pl inputs/traps.txt
use strict;
use warnings;
use FindBin;
use PDL;
require "$FindBin::Bin/arrays.pl";

my %in = load($ARGV[0]);
my ($A, $B, $v, $Q) = @in{qw(A B v Q)};

emit(
    entry       => $A->at(2,0),
    columns     => $A->slice('0:1'),
    elementwise => $A * $A,
    product     => $A x $B,
    transpose   => $A->transpose,
    add_row     => $A + $v,
    exp         => exp($A),
    row_sums    => $A->sumover,
);

emit(
    dims     => [$A->dims],
    slice_02 => $A->slice('0:2'),
    star     => $Q * $Q,
    inner    => inner($Q, $Q),
    x        => $Q x $Q,
);
