# shellcheck shell=bash disable=SC2154 # It shares variables with setup.sh.
# Puts the gallery's site together, for scripts/gallery and its tests.

gallery_program=$kiln_build/bin/kiln_gallery

# assemble_gallery FOLDER WIDTHxHEIGHT SAMPLES: after building kiln_gallery for both platforms. The
# desktop's program draws the index's pictures at that size, unless they are newer than it is.
assemble_gallery() {
  local scene picture settings
  mkdir -p "$1/pictures"
  cp --recursive "$kiln_browser_build/gallery/." "$1"
  for scene in fractal ray-marcher path-tracer particles; do
    picture=$1/pictures/$scene.png
    [[ $gallery_program -nt $picture ]] || continue
    case $scene in
      fractal) settings=(place=julia-island "samples=$3") ;;
      ray-marcher) settings=("samples=$3") ;;
      path-tracer) settings=("samples=$((8 * $3))") ;;
      particles) settings=(particles=64k) ;;
    esac
    quietly "$gallery_program" $scene "png=$picture" frames=1 "size=$2" "${settings[@]}"
  done
}
