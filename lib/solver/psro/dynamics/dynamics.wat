;; The steps of PRD and RM, two policies at a time, and the sums that give their payoffs. arena.ts lays out the memory.
;; A player's arrays each take $bytes, a multiple of 16. An entry stands for `copies` policies, and padding for none.
(module
  (import "kernel" "memory" (memory 1))
  (import "kernel" "combine" (func $combine (param i32 i32 i32 i32)))

  ;; out[0 .. bytes] = the sum of $count vectors, $stride bytes apart, times their weights. Zeros cost next to nothing.
  ;; The terms are listed at address 0.
  (func (export "mix")
    (param $out i32) (param $bytes i32) (param $vector i32) (param $stride i32) (param $weights i32) (param $count i32)
    (local $term i32) (local $k i32) (local $weight f64)
    (loop $zero
      (v128.store (i32.add (local.get $out) (local.get $k)) (v128.const i64x2 0 0))
      (br_if $zero (i32.lt_u (local.tee $k (i32.add (local.get $k) (i32.const 16))) (local.get $bytes))))
    (local.set $k (local.get $vector))
    (loop $list
      (f64.store (local.get $term) (local.tee $weight (f64.load (local.get $weights))))
      (i32.store offset=8 (local.get $term) (local.get $k))
      (local.set $term (i32.add (local.get $term) (i32.shl (f64.ne (local.get $weight) (f64.const 0)) (i32.const 4))))
      (local.set $weights (i32.add (local.get $weights) (i32.const 8)))
      (local.set $k (i32.add (local.get $k) (local.get $stride)))
      (br_if $list (local.tee $count (i32.sub (local.get $count) (i32.const 1)))))
    (if (i32.eqz (local.get $term)) (then (return)))
    ;; Terms of weight 0 fill the last four.
    (f64.store (local.get $term) (f64.const 0))
    (f64.store offset=16 (local.get $term) (f64.const 0))
    (f64.store offset=32 (local.get $term) (f64.const 0))
    (i32.store offset=8 (local.get $term) (local.get $vector))
    (i32.store offset=24 (local.get $term) (local.get $vector))
    (i32.store offset=40 (local.get $term) (local.get $vector))
    (call $combine (local.get $out) (local.get $bytes) (i32.const 0) (local.get $term)))

  ;; The square of the distance between two vectors.
  (func (export "distance") (param $a i32) (param $b i32) (param $bytes i32) (result f64)
    (local $k i32) (local $gap v128) (local $sum v128)
    (loop $pair
      (local.set $gap
        (f64x2.sub
          (v128.load (i32.add (local.get $a) (local.get $k)))
          (v128.load (i32.add (local.get $b) (local.get $k)))))
      (local.set $sum (f64x2.add (local.get $sum) (f64x2.mul (local.get $gap) (local.get $gap))))
      (br_if $pair (i32.lt_u (local.tee $k (i32.add (local.get $k) (i32.const 16))) (local.get $bytes))))
    (f64.add (f64x2.extract_lane 0 (local.get $sum)) (f64x2.extract_lane 1 (local.get $sum))))

  ;; Multiplies pairs of numbers. Each 12 bytes from $at to $end are the addresses of two factors and of their product.
  (func (export "multiply") (param $at i32) (param $end i32)
    (loop $each
      (f64.store (i32.load offset=8 (local.get $at))
        (f64.mul (f64.load (i32.load (local.get $at))) (f64.load (i32.load offset=4 (local.get $at)))))
      (br_if $each (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 12))) (local.get $end)))))

  ;; Adds up what two players' sequences earn, one player in each lane. A group has 12 bytes: the addresses of the two
  ;; sequences' probabilities, and the end of its rows. What a sequence earns lies $earned bytes after its probability.
  ;; Rows come in twos of 40 bytes: both rows' payoffs, and the addresses of the chances that the others play to them.
  (func (export "earn") (param $group i32) (param $end i32) (param $row i32) (param $earned i32)
    (local $last i32) (local $a i32) (local $b i32) (local $sum v128) (local $at i32)
    (loop $groups
      (local.set $last (i32.load offset=8 (local.get $group)))
      (local.set $sum (v128.const i64x2 0 0))
      (loop $rows
        (local.set $sum
          (f64x2.add
            (local.get $sum)
            (f64x2.add
              (f64x2.mul (v128.load (local.get $row)) (v128.load64_splat (i32.load offset=32 (local.get $row))))
              (f64x2.mul
                (v128.load offset=16 (local.get $row))
                (v128.load64_splat (i32.load offset=36 (local.get $row)))))))
        (br_if $rows (i32.lt_u (local.tee $row (i32.add (local.get $row) (i32.const 40))) (local.get $last))))
      (local.set $a (i32.load (local.get $group)))
      (local.set $b (i32.load offset=4 (local.get $group)))
      (f64.store (local.tee $at (i32.add (local.get $a) (local.get $earned)))
        (f64.add (f64.load (local.get $at)) (f64.mul (f64x2.extract_lane 0 (local.get $sum)) (f64.load (local.get $b)))))
      (f64.store (local.tee $at (i32.add (local.get $b) (local.get $earned)))
        (f64.add (f64.load (local.get $at)) (f64.mul (f64x2.extract_lane 1 (local.get $sum)) (f64.load (local.get $a)))))
      (br_if $groups (i32.lt_u (local.tee $group (i32.add (local.get $group) (i32.const 12))) (local.get $end)))))

  ;; A player's state has 64 bytes for each two entries: their mixture, copies, total and regret.
  ;; This is the value of the mixture, in both lanes.
  (func $value (param $state i32) (param $payoffs i32) (param $end i32) (result v128)
    (local $sum v128)
    (loop $pair
      (local.set $sum
        (f64x2.add
          (local.get $sum)
          (f64x2.mul
            (f64x2.mul (v128.load (local.get $state)) (v128.load offset=16 (local.get $state)))
            (v128.load (local.get $payoffs)))))
      (local.set $payoffs (i32.add (local.get $payoffs) (i32.const 16)))
      (br_if $pair (i32.lt_u (local.tee $state (i32.add (local.get $state) (i32.const 64))) (local.get $end))))
    (f64x2.splat (f64.add (f64x2.extract_lane 0 (local.get $sum)) (f64x2.extract_lane 1 (local.get $sum)))))

  ;; `update` of meta-solvers/prd.ts. It writes the floor to $weights, and after it each entry's excess over the floor.
  (func (export "prd")
    (param $state i32) (param $end i32) (param $payoffs i32) (param $weights i32)
    (param $size f64) (param $stepSize f64) (param $floor f64)
    (local $at i32) (local $round f64) (local $before f64) (local $above f64)
    (local $value v128) (local $step v128) (local $floors v128) (local $shift v128)
    (local $x v128) (local $copies v128) (local $count v128) (local $sum v128)
    (local.set $value (call $value (local.get $state) (local.get $payoffs) (local.get $end)))
    (local.set $step (f64x2.splat (local.get $stepSize)))
    (local.set $floors (f64x2.splat (local.get $floor)))
    (local.set $at (local.get $state))
    (loop $pair
      (local.set $x (v128.load (local.get $at)))
      (v128.store (local.get $at)
        (f64x2.add
          (local.get $x)
          (f64x2.mul
            (f64x2.mul (local.get $step) (local.get $x))
            (f64x2.sub (v128.load (local.get $payoffs)) (local.get $value)))))
      (local.set $payoffs (i32.add (local.get $payoffs) (i32.const 16)))
      (br_if $pair (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 64))) (local.get $end))))

    (local.set $before (f64.const -1))
    (block $found
      (loop $newton
        (local.set $count (local.tee $sum (v128.const i64x2 0 0)))
        (local.set $at (local.get $state))
        (loop $pair
          (local.set $x (v128.load (local.get $at)))
          (local.set $copies
            (v128.and
              (v128.load offset=16 (local.get $at))
              (f64x2.gt (f64x2.add (local.get $x) (local.get $shift)) (local.get $floors))))
          (local.set $count (f64x2.add (local.get $count) (local.get $copies)))
          (local.set $sum (f64x2.add (local.get $sum) (f64x2.mul (local.get $copies) (local.get $x))))
          (br_if $pair (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 64))) (local.get $end))))
        (local.set $above (f64.add (f64x2.extract_lane 0 (local.get $count)) (f64x2.extract_lane 1 (local.get $count))))
        (br_if $found (i32.or (f64.eq (local.get $above) (local.get $before)) (f64.eq (local.get $above) (f64.const 0))))
        (local.set $before (local.get $above))
        (local.set $shift
          (f64x2.splat
            (f64.div
              (f64.sub
                (f64.sub
                  (f64.const 1)
                  (f64.add (f64x2.extract_lane 0 (local.get $sum)) (f64x2.extract_lane 1 (local.get $sum))))
                (f64.mul (f64.sub (local.get $size) (local.get $above)) (local.get $floor)))
              (local.get $above))))
        (br_if $newton (f64.le (local.tee $round (f64.add (local.get $round) (f64.const 1))) (local.get $size)))))

    (f64.store (local.get $weights) (local.get $floor))
    (loop $pair
      ;; Padding stays at the floor.
      (local.set $x
        (f64x2.pmax
          (local.get $floors)
          (v128.and
            (f64x2.add (v128.load (local.get $state)) (local.get $shift))
            (f64x2.ne (v128.load offset=16 (local.get $state)) (v128.const i64x2 0 0)))))
      (v128.store (local.get $state) (local.get $x))
      (v128.store offset=32 (local.get $state) (f64x2.add (v128.load offset=32 (local.get $state)) (local.get $x)))
      (v128.store offset=8 (local.get $weights) (f64x2.sub (local.get $x) (local.get $floors)))
      (local.set $weights (i32.add (local.get $weights) (i32.const 16)))
      (br_if $pair (i32.lt_u (local.tee $state (i32.add (local.get $state) (i32.const 64))) (local.get $end)))))

  ;; `update` of meta-solvers/rm.ts, which writes $weights likewise.
  (func (export "rm")
    (param $state i32) (param $end i32) (param $payoffs i32) (param $weights i32)
    (param $size f64) (param $exploration f64)
    (local $at i32) (local $total f64) (local $floor f64) (local $positive i32)
    (local $value v128) (local $x v128) (local $sum v128) (local $scale v128) (local $floors v128) (local $zero v128)
    (local.set $value (call $value (local.get $state) (local.get $payoffs) (local.get $end)))
    (local.set $at (local.get $state))
    (loop $pair
      (v128.store offset=48 (local.get $at)
        (local.tee $x
          (f64x2.add
            (v128.load offset=48 (local.get $at))
            (f64x2.sub (v128.load (local.get $payoffs)) (local.get $value)))))
      (local.set $sum
        (f64x2.add
          (local.get $sum)
          (f64x2.mul (v128.load offset=16 (local.get $at)) (f64x2.pmax (local.get $x) (local.get $zero)))))
      (local.set $payoffs (i32.add (local.get $payoffs) (i32.const 16)))
      (br_if $pair (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 64))) (local.get $end))))

    (local.set $total (f64.add (f64x2.extract_lane 0 (local.get $sum)) (f64x2.extract_lane 1 (local.get $sum))))
    (if (local.tee $positive (f64.gt (local.get $total) (f64.const 0)))
      (then (local.set $scale (f64x2.splat (f64.div (f64.sub (f64.const 1) (local.get $exploration)) (local.get $total))))))
    (local.set $floor (f64.div (select (local.get $exploration) (f64.const 1) (local.get $positive)) (local.get $size)))
    (local.set $floors (f64x2.splat (local.get $floor)))
    (f64.store (local.get $weights) (local.get $floor))
    (loop $pair
      (v128.store offset=8 (local.get $weights)
        (local.tee $x (f64x2.mul (local.get $scale) (f64x2.pmax (v128.load offset=48 (local.get $state)) (local.get $zero)))))
      (v128.store (local.get $state) (local.tee $x (f64x2.add (local.get $x) (local.get $floors))))
      (v128.store offset=32 (local.get $state) (f64x2.add (v128.load offset=32 (local.get $state)) (local.get $x)))
      (local.set $weights (i32.add (local.get $weights) (i32.const 16)))
      (br_if $pair (i32.lt_u (local.tee $state (i32.add (local.get $state) (i32.const 64))) (local.get $end))))))
