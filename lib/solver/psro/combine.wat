;; A weighted sum of vectors, in which PSRO spends most of its time. vectors.ts lays out the memory.
(module
  (import "kernel" "memory" (memory 1))

  ;; out[0 .. bytes] += weight * vector[0 .. bytes], for each term from $term up to $end. A term has 16 bytes: its weight
  ;; and then its vector's address. Terms come in fours, so that `out` is read and written a quarter as often.
  ;; $bytes is a positive multiple of 16, and there is at least one term.
  (func (export "combine") (param $out i32) (param $bytes i32) (param $term i32) (param $end i32)
    (local $k i32) (local $a i32) (local $b i32) (local $c i32) (local $d i32)
    (local $wa v128) (local $wb v128) (local $wc v128) (local $wd v128)
    (loop $four
      (local.set $wa (f64x2.splat (f64.load (local.get $term))))
      (local.set $wb (f64x2.splat (f64.load offset=16 (local.get $term))))
      (local.set $wc (f64x2.splat (f64.load offset=32 (local.get $term))))
      (local.set $wd (f64x2.splat (f64.load offset=48 (local.get $term))))
      (local.set $a (i32.load offset=8 (local.get $term)))
      (local.set $b (i32.load offset=24 (local.get $term)))
      (local.set $c (i32.load offset=40 (local.get $term)))
      (local.set $d (i32.load offset=56 (local.get $term)))
      (local.set $k (i32.const 0))
      (loop $pair
        (v128.store (i32.add (local.get $out) (local.get $k))
          (f64x2.add
            (v128.load (i32.add (local.get $out) (local.get $k)))
            (f64x2.add
              (f64x2.add
                (f64x2.mul (local.get $wa) (v128.load (i32.add (local.get $a) (local.get $k))))
                (f64x2.mul (local.get $wb) (v128.load (i32.add (local.get $b) (local.get $k)))))
              (f64x2.add
                (f64x2.mul (local.get $wc) (v128.load (i32.add (local.get $c) (local.get $k))))
                (f64x2.mul (local.get $wd) (v128.load (i32.add (local.get $d) (local.get $k))))))))
        (br_if $pair (i32.lt_u (local.tee $k (i32.add (local.get $k) (i32.const 16))) (local.get $bytes))))
      (br_if $four (i32.lt_u (local.tee $term (i32.add (local.get $term) (i32.const 64))) (local.get $end))))))
