//go:build !purego

package simd

func init() {
	maxProduct := Backward{reachKeyAVX512, pullMaxProductAVX512}
	product := Backward{reachProductAVX512, pullProductAVX512}
	lukasiewicz := Backward{reachLukasiewiczAVX512, pullLukasiewiczAVX512}
	composers["AVX-512"] = &Composer{
		Forward: [...]Forward{
			{liveMinMaxAVX512, joinMinMaxAVX512}, {liveMaxProductAVX512, joinMaxProductAVX512},
			{liveProductAVX512, joinProductAVX512}, {liveLukasiewiczAVX512, joinLukasiewiczAVX512},
			{liveGodelAVX512, joinGodelAVX512}, {liveGoguenAVX512, joinGoguenAVX512},
		},
		ByInputs: [...]Backward{{reachKeyAVX512, pullMinMaxInputsAVX512}, maxProduct, product, lukasiewicz},
		ByMatrix: [...]Backward{{reachKeyAVX512, pullMinMaxMatrixAVX512}, maxProduct, product, lukasiewicz},
		Directed: [4]Backward{{reachKeyAVX512, directMinMaxAVX512}, {reachKeyAVX512, directMaxProductAVX512}},

		Copy: copyTileAVX512, Line: lineAVX512, Mirror: mirrorAVX512, Silence: silenceAVX512, Tops: topsAVX512, Floors: floorsAVX512,
	}

	maxProduct = Backward{reachKeyAVX2, pullMaxProductAVX2}
	product = Backward{reachProductAVX2, pullProductAVX2}
	lukasiewicz = Backward{reachLukasiewiczAVX2, pullLukasiewiczAVX2}
	composers["AVX2"] = &Composer{
		Forward: [...]Forward{
			{liveMinMaxAVX2, joinMinMaxAVX2}, {liveMaxProductAVX2, joinMaxProductAVX2},
			{liveProductAVX2, joinProductAVX2}, {liveLukasiewiczAVX2, joinLukasiewiczAVX2},
			{liveGodelAVX2, joinGodelAVX2}, {liveGoguenAVX2, joinGoguenAVX2},
		},
		ByInputs: [...]Backward{{reachKeyAVX2, pullMinMaxInputsAVX2}, maxProduct, product, lukasiewicz},
		ByMatrix: [...]Backward{{reachKeyAVX2, pullMinMaxMatrixAVX2}, maxProduct, product, lukasiewicz},
		Directed: [4]Backward{{reachKeyAVX2, directMinMaxAVX2}, {reachKeyAVX2, directMaxProductAVX2}},

		Copy: copyTileAVX2, Line: lineAVX2, Mirror: mirrorAVX2, Silence: silenceAVX2, Tops: topsAVX2, Floors: floorsAVX2,
	}
}
