# Chapter 1's 4-6-3 network in PDL:  perl iris.pl inputs/iris.txt
# Comments give PDL's dims, which are NumPy's shape in reverse.
use strict;
use warnings;
use FindBin;
use PDL;
require "$FindBin::Bin/arrays.pl";

my %in = load($ARGV[0]);
my ($x, $t, $W1, $b1, $W2, $b2) = @in{qw(x t W1 b1 W2 b2)};
my $N = $x->dim(1);

sub forward {
    my ($x) = @_;
    my $pre = ($x x $W1) + $b1;    # (6, N)
    my $h = $pre * ($pre > 0);
    my $z = ($h x $W2) + $b2;      # (3, N)
    my $e = exp($z - $z->maximum->dummy(0));
    return $pre, $h, $z, $e / $e->sumover->dummy(0);
}

for my $step (1 .. $in{steps}->sclr) {
    my ($pre, $h, $z, $y) = forward($x);
    my $dz = ($y - $t) / $N;
    my $dW2 = $h->transpose x $dz;
    my $db2 = $dz->transpose->sumover;
    my $da = ($dz x $W2->transpose) * ($pre > 0);
    my $dW1 = $x->transpose x $da;
    my $db1 = $da->transpose->sumover;
    emit(a => $pre, h => $h, z => $z, y => $y,
        loss => -log(inner($y, $t))->avg,
        dz => $dz, dW2 => $dW2, db2 => $db2,
        da => $da, dW1 => $dW1, db1 => $db1) if $step == 1;
    $W1 -= $in{rate} * $dW1;
    $b1 -= $in{rate} * $db1;
    $W2 -= $in{rate} * $dW2;
    $b2 -= $in{rate} * $db2;
}

my $y_test = (forward($in{x_test}))[-1];
emit(y_test => $y_test, predicted => $y_test->maximum_ind);
