<annotation>
	<folder>harbour</folder>
	<filename>open-sea.jpg</filename>
	<source><database>Unknown</database></source>
	<size><width>320</width><height>240</height><depth>3</depth></size>
	<segmented>0</segmented>
</annotation>
