#!/bin/sh
# Makes home.tar.gz with Graffiti 0.1.0: make.sh PATH/TO/graffiti
set -eu
graffiti=$1 here=$(cd "$(dirname "$0")" && pwd) home=/tmp/graffiti-format-1
mkdir $home $home/blog && cd $home

post() { printf -- '---\ntitle: %s\ntags: [%s]\n---\n%s\n' "$2" "$3" "$4" > "blog/$1.md"; }
for n in 1 2 3 4; do
    post bread$n "Loaf $n" baking "Batch $n: knead dough $n times, with $n cups of flour, then bake bread."
    post stars$n "Night $n" astronomy "Night $n: the telescope showed $n moons, and planet $n in its orbit."
done
post rye "Rye" "" "Rye flour makes a sticky dough, so bake the bread slowly and knead it little."
post mars "Mars" "" "Through a small telescope the red planet is a dot, whatever its orbit may be."
post tax "Tax" "money, dull" "The return is due in May, and the receipts are in the blue box upstairs."
cat > bookmarks.jsonl <<'END'
{"url": "https://a.test/shop?PHPSESSID=1", "title": "Shop", "tags": ["tools"]}
{"url": "https://a.test/shop?PHPSESSID=2", "title": "Shop", "tags": ["tools"]}
{"url": "https://a.test/invoice?token=hush", "title": "Invoice", "tags": ["bills"]}
END

$graffiti run blog bookmarks.jsonl --no-fetch
$graffiti tags accept blog/tax.md paperwork
$graffiti tags reject blog/tax.md dull
$graffiti tags merge tools hardware
$graffiti follow bread --feed https://feeds.example/bread.rss
$graffiti apply blog --yes --min-score 0.3
cp -a blog copy
(cd blog && python3 -m zipfile -c ../blog.zip ./*.md)
mv blog/mars.md blog/red.md
sed -i 's/^title: Mars/title: The red one/; s/ a dot/ a speck/' blog/red.md
$graffiti add blog copy blog.zip --no-fetch
printf '[sources]\nmax_tags = 77\n' >> .graffiti/graffiti.toml

tar --owner=0 --group=0 --numeric-owner --exclude=lock.mdb -czf "$here/home.tar.gz" \
    blog copy .graffiti/documents .graffiti/terms .graffiti/format.json .graffiti/graffiti.toml
rm -r $home
